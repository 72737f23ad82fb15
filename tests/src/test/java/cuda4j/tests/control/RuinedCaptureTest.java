package cuda4j.tests.control;

import static cuda4j.tests.support.CudaAssertions.assertRefused;
import static org.junit.jupiter.api.Assertions.assertThrows;

import com.ibm.cuda.CudaDevice;
import com.ibm.cuda.CudaException;
import com.ibm.cuda.CudaGraph;
import com.ibm.cuda.CudaStream;
import com.ibm.cuda.control.StreamControl;
import com.ibm.cuda.junit.DeviceTest;
import org.junit.jupiter.api.Test;

/** The driver tells neither the number nor the graph of a capture that an error has ruined. */
@DeviceTest
class RuinedCaptureTest {
  @Test
  void itHasNoId(CudaDevice device) {
    CudaGraph.Work work =
        captured -> {
          // cuda4j does not know that the wrapper is being captured, so the wait reaches the
          // driver.
          try (var wrapper = CudaStream.unsafeWrap(device, captured.getNativeHandle())) {
            assertThrows(CudaException.class, wrapper::synchronize);
            assertRefused(CudaException.class, new StreamControl(wrapper)::getCaptureId, "ruined");
          }
        };
    assertRefused(CudaException.class, () -> CudaGraph.capture(device, work), "end a capture");
  }
}
