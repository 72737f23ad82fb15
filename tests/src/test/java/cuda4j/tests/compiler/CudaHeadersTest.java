package cuda4j.tests.compiler;

import static cuda4j.tests.compiler.Fixtures.DEFAULTS;
import static cuda4j.tests.compiler.Fixtures.STORE_VALUE;
import static cuda4j.tests.compiler.Fixtures.THREADS;
import static cuda4j.tests.compiler.Fixtures.run;
import static cuda4j.tests.compiler.Fixtures.source;
import static cuda4j.tests.compiler.Fixtures.storedValue;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;

import com.ibm.cuda.CudaBuffer;
import com.ibm.cuda.CudaDevice;
import com.ibm.cuda.CudaGrid;
import com.ibm.cuda.CudaKernel;
import com.ibm.cuda.CudaModule;
import com.ibm.cuda.compiler.CompileOptions;
import com.ibm.cuda.compiler.CudaCompiler;
import com.ibm.cuda.compiler.CudaSource;
import com.ibm.cuda.compiler.CudaToolkit;
import com.ibm.cuda.junit.DeviceTest;
import com.ibm.cuda.junit.NeedsToolkit;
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

  @Test
  @DeviceTest
  void theCLibrarysHeadersGiveTheirConstants(CudaDevice device) throws Exception {
    double pi = Math.PI;
    double[] limits = {
      Double.NEGATIVE_INFINITY,
      Double.NaN,
      Double.POSITIVE_INFINITY,
      Float.MAX_VALUE,
      Float.MIN_NORMAL,
      Float.MIN_VALUE,
      Math.ulp(1f),
      Double.MAX_VALUE,
      Double.MIN_NORMAL,
      Double.MIN_VALUE,
      Math.ulp(1.0),
      Integer.MIN_VALUE,
      0xffffffffL,
      300 % 256,
      Long.BYTES,
      Float.BYTES,
      -3,
      0.5
    };
    double[] numbers = {
      pi,
      pi / 2,
      pi / 4,
      1 / pi,
      2 / pi,
      2 / Math.sqrt(pi),
      Math.E,
      1 / Math.log(2),
      Math.log10(Math.E),
      Math.log(2),
      Math.log(10),
      Math.sqrt(2),
      Math.sqrt(0.5)
    };
    double[] foundLimits = new double[limits.length];
    double[] foundNumbers = new double[numbers.length];
    try (var module = CudaCompiler.load(device, CudaSource.ofResource(getClass(), "standard.cu"));
        var out = new CudaBuffer(device, 8L * (limits.length + numbers.length))) {
      new CudaKernel(module, "constants").launch(new CudaGrid(1, 1), out);
      out.copyTo(foundLimits);
      out.atOffset(8L * limits.length).copyTo(foundNumbers);
    }
    assertArrayEquals(limits, foundLimits);
    assertArrayEquals(numbers, foundNumbers, 1e-15);
  }

  @Test
  void theUsersOwnHeaderComesBeforeAStandIn() throws Exception {
    var source =
        source("#include <math.h>\n" + STORE_VALUE).withHeader("math.h", "#define VALUE 9");
    assertThat(storedValue(CudaCompiler.compile(source, DEFAULTS))).isEqualTo(9);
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
