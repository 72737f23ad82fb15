package cuda4j.tests.control;

import static org.junit.jupiter.api.Assertions.assertEquals;

import com.ibm.cuda.CudaDevice;
import com.ibm.cuda.control.DriverFunctions;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemoryLayout;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.Arrays;

/** Calls the driver as a user of {@link DriverFunctions} does. It needs Java 22. */
final class Downcalls {
  private Downcalls() {}

  /** Calls a function whose arguments all travel in integer registers, and expects success. */
  static void call(CudaDevice device, String function, Object... arguments) throws Throwable {
    var layouts = new MemoryLayout[arguments.length];
    Arrays.fill(layouts, ValueLayout.JAVA_LONG);
    var address = MemorySegment.ofAddress(DriverFunctions.find(function, 12000).orElseThrow());
    // Passing a subtype would make Java 17 load MemoryLayout to verify this class, and fail.
    Object result = ValueLayout.JAVA_INT;
    var handle =
        Linker.nativeLinker()
            .downcallHandle(address, FunctionDescriptor.of((MemoryLayout) result, layouts));
    Object status = DriverFunctions.callOn(device, () -> handle.invokeWithArguments(arguments));
    assertEquals(0, status, function);
  }
}
