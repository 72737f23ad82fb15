package cuda4j.tests.control;

import static cuda4j.tests.support.CudaAssertions.assertCode;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertThrows;

import com.ibm.cuda.CudaError;
import com.ibm.cuda.control.DriverFunctions;
import com.ibm.cuda.junit.NeedsGpu;
import cuda4j.tests.support.Adder;
import cuda4j.tests.support.OnStreams;
import java.io.IOException;
import java.util.Optional;
import java.util.OptionalLong;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledForJreRange;

/** The way to functions that cuda4j has no method for. */
class DriverFunctionsTest extends OnStreams {
  @Test
  void theContextIsCurrentOnlyDuringTheCode() throws Exception {
    assertEquals(Optional.empty(), DriverFunctions.getCurrentDevice());
    assertEquals(
        Optional.of(device), DriverFunctions.callOn(device, DriverFunctions::getCurrentDevice));
    assertNull(DriverFunctions.callOn(device, () -> null));

    var failure = new IOException();
    DriverFunctions.Call<Void, IOException> failing =
        () -> {
          throw failure;
        };
    assertSame(
        failure, assertThrows(IOException.class, () -> DriverFunctions.callOn(device, failing)));
    assertEquals(Optional.empty(), DriverFunctions.getCurrentDevice());
  }

  @Test
  @NeedsGpu("looks functions up")
  void theVersionChoosesTheFunction() throws Exception {
    assertEquals(OptionalLong.empty(), DriverFunctions.find("cuNoSuchThing", 12000));
    assertEquals(OptionalLong.empty(), DriverFunctions.find("cuStreamGetId", 11000));
    assertNotEquals(
        DriverFunctions.find("cuGraphExecUpdate", 11000).orElseThrow(),
        DriverFunctions.find("cuGraphExecUpdate", 12000).orElseThrow());
    assertCode(CudaError.InvalidValue, () -> DriverFunctions.find("cuInit", 99000), 99000);
  }

  @Test
  @NeedsGpu("looks functions up")
  @EnabledForJreRange(minVersion = 22, disabledReason = "the foreign-function API needs Java 22")
  void aFunctionThatIsNotBoundWorksOnOurMemory() throws Throwable {
    Downcalls.call(device, "cuMemsetD32", out.getAddress(), 77L, (long) Adder.COUNT);
    assertAll(77, out);
  }
}
