package cuda4j.tests.api;

import static cuda4j.tests.api.OnDevice.ONE_THREAD;
import static cuda4j.tests.support.CudaAssertions.assertCode;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.ibm.cuda.Cuda;
import com.ibm.cuda.CudaBuffer;
import com.ibm.cuda.CudaDevice;
import com.ibm.cuda.CudaError;
import com.ibm.cuda.CudaEvent;
import com.ibm.cuda.CudaKernel;
import com.ibm.cuda.CudaModule;
import com.ibm.cuda.CudaStream;
import com.ibm.cuda.junit.DeviceTest;
import cuda4j.tests.support.ChildJvm;
import org.junit.jupiter.api.Test;

/** Work that spans two devices. */
@DeviceTest
class TwoDevicesTest {
  @Test
  void theDeviceComesFromTheObject(CudaDevice device) throws Exception {
    assumeTrue(device.isCpu() || Cuda.getDeviceCount() > 1, "needs a second GPU");
    new ChildJvm()
        .setting("cpu.devices", "2")
        .run(
            () -> {
              alternate(new CudaDevice(0), new CudaDevice(1));
              checkPeerAccess(new CudaDevice(0), new CudaDevice(1));
            });
  }

  private static void alternate(CudaDevice first, CudaDevice second) throws Exception {
    try (CudaModule firstModule = Ptx.load(first);
        CudaModule secondModule = Ptx.load(second);
        var firstOut = new CudaBuffer(first, 8);
        var secondOut = new CudaBuffer(second, 8);
        var secondStream = new CudaStream(second);
        var firstEvent = new CudaEvent(first)) {
      for (int i = 0; i < 3; i++) {
        new CudaKernel(firstModule, "count").launch(ONE_THREAD, firstOut);
        new CudaKernel(secondModule, "put_u32").launch(ONE_THREAD, secondOut, i);
        assertEquals(41 + i, OnDevice.firstInt(firstOut));
        assertEquals(i, OnDevice.firstInt(secondOut));
      }
      secondOut.atOffset(4).copyFrom(firstOut, 0, 4);
      assertArrayEquals(new int[] {2, 43}, OnDevice.ints(secondOut, 2));
      RoundTrip.ofArray(second, Element.INT, RoundTrip.MIB);
      RoundTrip.ofArray(first, Element.INT, RoundTrip.MIB);

      firstEvent.record(first);
      secondStream.waitFor(firstEvent);
      secondStream.synchronize();
      assertEquals(CudaError.Success, firstEvent.query());
      assertCode(CudaError.InvalidResourceHandle, () -> firstEvent.record(second));
      assertCode(CudaError.InvalidResourceHandle, () -> firstEvent.record(secondStream));
      assertThrows(
          IllegalArgumentException.class,
          () -> new CudaKernel(firstModule, secondModule.getFunction("nothing")));
    }
  }

  private static void checkPeerAccess(CudaDevice first, CudaDevice second) throws Exception {
    if (!first.canAccessPeer(second)) {
      assertCode(CudaError.PeerAccessUnsupported, () -> first.enablePeerAccess(second));
      return;
    }
    first.enablePeerAccess(second);
    assertCode(CudaError.PeerAccessAlreadyEnabled, () -> first.enablePeerAccess(second));
    assertCode(CudaError.PeerAccessNotEnabled, () -> second.disablePeerAccess(first));
    first.disablePeerAccess(second);
    assertCode(CudaError.PeerAccessNotEnabled, () -> first.disablePeerAccess(second));
  }
}
