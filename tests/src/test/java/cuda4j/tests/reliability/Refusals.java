package cuda4j.tests.reliability;

import com.ibm.cuda.CudaException;
import java.nio.ReadOnlyBufferException;
import java.util.Set;

/** The exceptions that the library documents for misuse. */
final class Refusals {
  private static final Set<Class<?>> UNCHECKED =
      Set.of(
          NullPointerException.class,
          IllegalArgumentException.class,
          IllegalStateException.class,
          IndexOutOfBoundsException.class,
          UnsupportedOperationException.class,
          ReadOnlyBufferException.class);

  private Refusals() {}

  static boolean isDocumented(Throwable thrown) {
    String message = String.valueOf(thrown.getMessage());
    if (message.contains("a bug in") || message.contains("a JNI call failed")) {
      return false;
    }
    return thrown instanceof CudaException failure
        ? !failure.isFatal()
        : UNCHECKED.contains(thrown.getClass());
  }
}
