package cuda4j.tests.compiler;

import static cuda4j.tests.compiler.Fixtures.DEFAULTS;
import static cuda4j.tests.compiler.Fixtures.STORE_VALUE;
import static cuda4j.tests.compiler.Fixtures.THREADS;
import static cuda4j.tests.compiler.Fixtures.run;
import static cuda4j.tests.compiler.Fixtures.source;
import static cuda4j.tests.compiler.Fixtures.storedValue;
import static org.assertj.core.api.Assertions.assertThat;

import com.ibm.cuda.CudaDevice;
import com.ibm.cuda.CudaModule;
import com.ibm.cuda.compiler.CompileOptions;
import com.ibm.cuda.compiler.CudaCompiler;
import com.ibm.cuda.compiler.CudaSource;
import com.ibm.cuda.compiler.CudaToolkit;
import cuda4j.tests.support.DeviceTest;
import java.nio.file.Path;
import java.util.function.IntUnaryOperator;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

@NeedsToolkit
class CudaHeadersTest {
  @Test
  @DeviceTest
  void cudasLibrariesWorkWithNoOptions(CudaDevice device) throws Exception {
    try (CudaModule module =
        CudaCompiler.load(device, CudaSource.ofResource(getClass(), "libraries.cu"))) {
      // Just past 2048 for half, and 256 for bfloat16, only even numbers exist.
      assertThat(run(device, module, "halves"))
          .containsExactly(each(i -> even(2049 + i) * 1000 + even(257 + i)));
      assertThat(run(device, module, "neighbours")).containsExactly(each(i -> (i | 3) + 100));
      assertThat(run(device, module, "sum<32>")[0]).isEqualTo(IntStream.of(each(i -> i * i)).sum());
    }
  }

  private static int[] each(IntUnaryOperator ofThread) {
    return IntStream.range(0, THREADS).map(ofThread).toArray();
  }

  private static int even(int value) {
    return 2 * (int) Math.rint(value / 2.0);
  }

  @Test
  void cubsUmbrellaHeaderGivesWhatKernelsCanUse() throws Exception {
    String text = "#include <cub/cub.cuh>\nusing Scan = cub::BlockScan<int, 64>;";
    CompileOptions options = DEFAULTS.withoutCache();
    // Naming CUDA's own folders, as nvcc's users do, changes nothing.
    for (Path folder : CudaToolkit.find().getIncludePaths()) {
      options = options.withIncludePath(folder);
    }
    assertThat(
            storedValue(
                CudaCompiler.compile(
                    source(text + STORE_VALUE.replace("VALUE", "cub::Log2<64>::VALUE")), options)))
        .isEqualTo(6);
  }
}
