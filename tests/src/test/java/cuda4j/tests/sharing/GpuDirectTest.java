package cuda4j.tests.sharing;

import static cuda4j.tests.support.CudaAssertions.assertCode;
import static cuda4j.tests.support.CudaAssertions.assertMentions;
import static org.junit.jupiter.api.Assertions.assertEquals;

import com.ibm.cuda.CudaBuffer;
import com.ibm.cuda.CudaError;
import com.ibm.cuda.DeviceFeature;
import com.ibm.cuda.junit.NeedsGpu;
import com.ibm.cuda.query.PointerInfo;
import com.ibm.cuda.sharing.GpuDirect;
import com.ibm.cuda.vmm.Descriptor;
import cuda4j.tests.support.OnStreams;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** The host's side of GPUDirect. No other hardware takes part. */
class GpuDirectTest extends OnStreams {
  @Test
  void aDmaBufIsMadeOrItsFeatureNamed() throws Exception {
    CudaBuffer buffer = own(new CudaBuffer(device, 2 << 20));
    DeviceFeature feature = DeviceFeature.DMA_BUF_SUPPORTED;
    if (!device.has(feature)) {
      assertCode(CudaError.NotSupported, () -> GpuDirect.toDmaBuf(buffer), feature);
      return;
    }
    try (Descriptor descriptor = GpuDirect.toDmaBuf(buffer)) {
      String facts = Files.readString(Path.of("/proc/self/fdinfo/" + descriptor.getNumber()));
      assertMentions(facts, "exp_name", buffer.getLength());
    }
    assertCode(CudaError.InvalidValue, () -> GpuDirect.toDmaBuf(buffer.atOffset(1)), "page size");
  }

  @ParameterizedTest
  @EnumSource
  void aFlushIsAcceptedOrItsFeatureNamed(GpuDirect.Scope scope) throws Exception {
    if (device.has(DeviceFeature.RDMA_FLUSH)) {
      GpuDirect.flushWrites(device, scope);
    } else {
      assertCode(
          CudaError.NotSupported,
          () -> GpuDirect.flushWrites(device, scope),
          DeviceFeature.RDMA_FLUSH);
    }
  }

  @Test
  @NeedsGpu("sets a pointer's attribute")
  void copiesCanBeMadeSynchronous() throws Exception {
    for (boolean synchronous : new boolean[] {true, false}) {
      GpuDirect.setSynchronousCopies(out, synchronous);
      PointerInfo info = PointerInfo.at(device, out.getAddress()).orElseThrow();
      assertEquals(synchronous, info.synchronousCopies());
    }
  }
}
