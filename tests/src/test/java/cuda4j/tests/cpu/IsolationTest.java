package cuda4j.tests.cpu;

import static cuda4j.tests.cpu.Setup.cpuJvm;
import static cuda4j.tests.cpu.Setup.kernel;
import static cuda4j.tests.support.CudaAssertions.assertCode;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;

import com.ibm.cuda.CudaBuffer;
import com.ibm.cuda.CudaDevice;
import com.ibm.cuda.CudaError;
import com.ibm.cuda.CudaException;
import com.ibm.cuda.CudaGrid;
import com.ibm.cuda.CudaKernel;
import com.ibm.cuda.CudaStream;
import java.time.Duration;
import org.junit.jupiter.api.Test;

/** What a kernel may reach, and what its end takes with it. */
class IsolationTest {
  private static final String STORE_SEVEN = "st.global.u64 [%a], 7;";
  private static final String FOR_EVER = "again: bra again;";

  @Test
  void anotherDevicesMemoryNeedsPeerAccessInThatDirection() throws Exception {
    cpuJvm()
        .setting("cpu.devices", "2")
        .run(
            () -> {
              var first = new CudaDevice(0);
              var second = new CudaDevice(1);
              var onSecond = new CudaBuffer(second, 8);
              first.enablePeerAccess(second);
              storeSeven(first, onSecond);
              assertArrayEquals(new long[] {7}, read(onSecond));

              var onFirst = new CudaBuffer(first, 8);
              assertCode(
                  700,
                  () -> storeSeven(second, onFirst),
                  "needs peer access from device 1 to device 0");
              storeSeven(first, onFirst);
              first.disablePeerAccess(second);
              assertCode(
                  700,
                  () -> storeSeven(first, onSecond),
                  "needs peer access from device 0 to device 1");
            });
  }

  @Test
  void aPointerKeptAfterItsBufferClosedReachesNothing() throws Exception {
    cpuJvm()
        .run(
            () -> {
              var device = new CudaDevice(0);
              long address;
              try (var buffer = new CudaBuffer(device, 24)) {
                kernel(device, "st.global.u64 [%a], %a;").launch(new CudaGrid(1, 1), buffer);
                address = read(buffer)[0];
              }
              var successor = new CudaBuffer(device, 24);
              storeSeven(device, successor);
              assertCode(700, () -> storeSeven(device, address), "24-byte allocation", "was freed");
            });
  }

  @Test
  void aFaultStopsKernelsOnOtherStreams() throws Exception {
    cpuJvm()
        .timeout(Duration.ofSeconds(30))
        .run(
            () -> {
              var device = new CudaDevice(0);
              CudaKernel endless = kernel(device, FOR_EVER);
              var stream = new CudaStream(device, CudaStream.FLAG_NON_BLOCKING, 0);
              endless.launch(new CudaGrid(1, 1, stream), 0L);
              Thread.sleep(100);
              assertCode(700, () -> storeSeven(device, 0L), "null pointer");
            });
  }

  @Test
  void theJvmExitsWhileAKernelRunsForEver() throws Exception {
    cpuJvm()
        .timeout(Duration.ofSeconds(30))
        .run(
            () -> {
              var device = new CudaDevice(0);
              var stream = new CudaStream(device);
              kernel(device, FOR_EVER).launch(new CudaGrid(8, 64, stream), 0L);
              Thread.sleep(100);
              assertEquals(CudaError.NotReady, stream.query());
            });
  }

  private static void storeSeven(CudaDevice device, Object target) throws CudaException {
    kernel(device, STORE_SEVEN).launch(new CudaGrid(1, 1), target);
    device.synchronize();
  }

  private static long[] read(CudaBuffer buffer) throws CudaException {
    long[] value = {0};
    buffer.copyTo(value);
    return value;
  }
}
