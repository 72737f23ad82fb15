package cuda4j.tests.cpu;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;

import com.ibm.cuda.CudaBuffer;
import com.ibm.cuda.CudaDevice;
import com.ibm.cuda.CudaGrid;
import com.ibm.cuda.CudaKernel;
import com.ibm.cuda.CudaModule;
import com.ibm.cuda.junit.DeviceTest;
import java.util.Arrays;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@DeviceTest
class OldPtxTest {
  @ParameterizedTest
  @ValueSource(strings = {".address_size 64", ""})
  void versionThreeRuns(String addressSize, CudaDevice device) throws Exception {
    String ptx;
    try (var in = OldPtxTest.class.getResourceAsStream("old.ptx")) {
      ptx = new String(in.readAllBytes(), UTF_8).replace(".address_size 64", addressSize);
    }
    int[] results = new int[64];
    try (var module = new CudaModule(device, ptx.getBytes(UTF_8));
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
