package cuda4j.tests.cpu;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;

import com.ibm.cuda.CudaBuffer;
import com.ibm.cuda.CudaDevice;
import com.ibm.cuda.CudaGrid;
import com.ibm.cuda.CudaKernel;
import com.ibm.cuda.CudaModule;
import cuda4j.tests.support.DeviceTest;
import java.util.Arrays;
import org.junit.jupiter.api.Test;

@DeviceTest
class OldPtxTest {
  @Test
  void versionThreeRuns(CudaDevice device) throws Exception {
    int[] results = new int[64];
    try (var module = new CudaModule(device, OldPtxTest.class.getResourceAsStream("old.ptx"));
        var out = new CudaBuffer(device, 64 * Integer.BYTES)) {
      new CudaKernel(module, "mirror").launch(new CudaGrid(1, 64), out);
      out.copyTo(results);
    }
    int[] weights = {3, 5, 7, 11};
    int[] expected = new int[64];
    Arrays.setAll(expected, t -> (63 - t) * (63 - t) * weights[t % 4] + t / 2 + 16);
    assertArrayEquals(expected, results);
  }
}
