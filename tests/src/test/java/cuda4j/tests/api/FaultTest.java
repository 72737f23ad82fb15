package cuda4j.tests.api;

import static cuda4j.tests.api.OnDevice.ONE_THREAD;
import static cuda4j.tests.support.CudaAssertions.assertClosed;
import static cuda4j.tests.support.CudaAssertions.assertCode;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.ibm.cuda.CudaBuffer;
import com.ibm.cuda.CudaDevice;
import com.ibm.cuda.CudaEvent;
import com.ibm.cuda.CudaException;
import com.ibm.cuda.CudaGrid;
import com.ibm.cuda.CudaKernel;
import com.ibm.cuda.CudaModule;
import com.ibm.cuda.CudaStream;
import com.ibm.cuda.junit.DeviceTest;
import cuda4j.tests.support.ChildJvm;
import cuda4j.tests.support.Gate;
import cuda4j.tests.support.Threads;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.function.Executable;

/** A kernel's fault kills its context for good, so each of these has a JVM of its own. */
@DeviceTest
class FaultTest {
  private static final int ILLEGAL_ADDRESS = 700;

  @Test
  void aFaultIsFatalEverywhereAndClosingStillWorks() throws Exception {
    new ChildJvm().run(FaultTest::faultWithWorkPending);
  }

  @Test
  void aLargeCopyReportsTheFaultBeforeIt() throws Exception {
    new ChildJvm()
        .checkJni(false)
        .run(
            () -> {
              var device = new CudaDevice(0);
              byte[] array = new byte[16 << 20];
              var buffer = new CudaBuffer(device, array.length);
              buffer.copyFrom(array);
              new CudaKernel(Ptx.load(device), "put_u32").launch(ONE_THREAD, null, 1);
              assertFatal(ILLEGAL_ADDRESS, () -> buffer.copyTo(array));
              assertFatal(ILLEGAL_ADDRESS, () -> buffer.copyFrom(array));
            });
  }

  private static void faultWithWorkPending() throws Exception {
    var device = new CudaDevice(0);
    CudaModule module = Ptx.load(device);
    var put = new CudaKernel(module, "put_u32");
    var buffer = new CudaBuffer(device, 4);
    var stream = new CudaStream(device);
    var event = new CudaEvent(device);
    var called = new CountDownLatch(1);
    put.launch(ONE_THREAD, buffer, 1);
    try (Gate gate = Gate.on(stream)) {
      put.launch(new CudaGrid(1, 1, stream), null, 1);
      event.record(stream);
      stream.addCallback(called::countDown);
      gate.open();
    }

    assertFatal(ILLEGAL_ADDRESS, device::synchronize);
    assertTrue(called.await(20, TimeUnit.SECONDS), "a callback runs even if its stream failed");
    Threads.onNewThread(() -> assertFatal(ILLEGAL_ADDRESS, () -> new CudaBuffer(device, 4)));
    assertFatal(ILLEGAL_ADDRESS, stream::synchronize);
    assertFatal(ILLEGAL_ADDRESS, event::synchronize);
    assertFatal(ILLEGAL_ADDRESS, () -> buffer.copyTo(new int[1]));
    assertFatal(-ILLEGAL_ADDRESS, () -> buffer.fillInt(1, 1));
    assertFatal(-ILLEGAL_ADDRESS, () -> put.launch(ONE_THREAD, buffer, 1));
    assertEquals(ILLEGAL_ADDRESS, stream.query());
    assertEquals(ILLEGAL_ADDRESS, event.query());
    assertEquals(32, device.getAttribute(CudaDevice.ATTRIBUTE_WARP_SIZE));

    for (AutoCloseable resource : List.of(buffer, stream, event, module)) {
      resource.close();
    }
    assertClosed(() -> buffer.fillInt(1, 1));
    assertClosed(stream::query);
  }

  private static void assertFatal(int code, Executable call) {
    CudaException thrown = assertCode(code, call, "CUDA_ERROR_ILLEGAL_ADDRESS");
    assertEquals(ILLEGAL_ADDRESS, thrown.getDriverCode());
    assertTrue(thrown.isFatal());
  }
}
