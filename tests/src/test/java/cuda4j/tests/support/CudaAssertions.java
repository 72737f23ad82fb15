package cuda4j.tests.support;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.ibm.cuda.CudaException;
import java.util.Locale;
import org.junit.jupiter.api.function.Executable;

/** Assertions about failures and what they say. */
public final class CudaAssertions {
  private CudaAssertions() {}

  /** The call throws a {@link CudaException} of this code, whose message has all these parts. */
  public static CudaException assertCode(int code, Executable call, Object... parts) {
    CudaException thrown = assertThrows(CudaException.class, call);
    assertEquals(code, thrown.code, thrown::getMessage);
    assertMentions(thrown.getMessage(), parts);
    return thrown;
  }

  /** The call is refused because something it needs is closed. */
  public static void assertClosed(Executable call) {
    assertThrows(IllegalStateException.class, call);
  }

  /** The call throws an {@link IllegalArgumentException}, whose message has all these parts. */
  public static void assertIllegal(Executable call, Object... parts) {
    assertRefused(IllegalArgumentException.class, call, parts);
  }

  /** The call throws an exception of this type, whose message has all these parts. */
  public static void assertRefused(
      Class<? extends Exception> type, Executable call, Object... parts) {
    assertMentions(assertThrows(type, call).getMessage(), parts);
  }

  /** The text has every part, in upper or lower case. */
  public static void assertMentions(String text, Object... parts) {
    for (Object part : parts) {
      assertTrue(
          text.toLowerCase(Locale.ROOT).contains(part.toString().toLowerCase(Locale.ROOT)),
          () -> "expected <" + part + "> in: " + text);
    }
  }
}
