package cuda4j.tests.cpu;

import static cuda4j.tests.support.CudaAssertions.assertCode;
import static cuda4j.tests.support.CudaAssertions.assertMentions;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.ibm.cuda.CudaBuffer;
import com.ibm.cuda.CudaDevice;
import com.ibm.cuda.CudaError;
import com.ibm.cuda.CudaGrid;
import com.ibm.cuda.CudaKernel;
import com.ibm.cuda.CudaModule;
import com.ibm.cuda.compiler.CudaCompiler;
import com.ibm.cuda.compiler.CudaSource;
import com.ibm.cuda.junit.DeviceTest;
import com.ibm.cuda.junit.NeedsToolkit;
import cuda4j.tests.support.ChildJvm;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;

/** A kernel's {@code printf}, {@code assert}, {@code trap} and heap, alike on either device. */
@NeedsToolkit
@DeviceTest
class DeviceRuntimeTest {
  private static final CudaGrid ONE_THREAD = new CudaGrid(1, 1);

  @Test
  @EnabledOnOs(value = OS.LINUX, disabledReason = "expects glibc's formats and a 64-bit long")
  void printfFormatsAsCDoes() throws Exception {
    ChildJvm.Result result =
        new ChildJvm()
            .run(() -> assertArrayEquals(new int[] {7, 0, 0, 0}, results("printEverything")));
    assertEquals(
        """
        -5 6 4294967295 ff FF 10 A %
        [   42] [42   ] [-0042] [+42] [ 42] [007] [0xff] [010]
        -1099511627776 18446744073709551615 8000000000000000 4464 8589934592
        1.500000 2.67     -3.142 1.234568e+04 1.2E-04 100000 1e+06 1E-05
        inf -0.000000 2 3. 0x1.8p+0
        [text] [    text] [text    ] [te] 0x1234
        no arguments
        """,
        result.out());
  }

  @Test
  void everyThreadsLineArrivesWhole() throws Exception {
    ChildJvm.Result result = new ChildJvm().run(() -> run("printThread", new CudaGrid(5, 40)));
    List<String> expected =
        IntStream.range(0, 200)
            .mapToObj(i -> "block " + i / 40 + ", thread " + i % 40)
            .sorted()
            .toList();
    assertEquals(expected, result.out().lines().sorted().toList());
  }

  @Test
  void aFailedAssertionIsFatalAndIsPrinted() throws Exception {
    ChildJvm.Result result =
        new ChildJvm()
            .run(
                () -> {
                  run("assertPositive", ONE_THREAD, 1);
                  assertTrue(
                      assertCode(CudaError.Assert, () -> run("assertPositive", ONE_THREAD, 0))
                          .isFatal());
                });
    assertMentions(result.err(), "value > 0", "runtime.cu");
  }

  @Test
  void aTrapIsFatal() throws Exception {
    new ChildJvm()
        .run(
            () ->
                assertTrue(
                    assertCode(CudaError.LaunchFailure, () -> run("trapNow", ONE_THREAD))
                        .isFatal()));
  }

  @Test
  void theHeapIsLimitedAlignedLastingAndReused() throws Exception {
    // Other tests change the heap's size.
    new ChildJvm()
        .run(() -> assertArrayEquals(new int[] {1, 0, 77, 40}, results("allocate", "release")));
  }

  private static CudaModule load() throws Exception {
    return CudaCompiler.load(
        new CudaDevice(0), CudaSource.ofResource(DeviceRuntimeTest.class, "runtime.cu"));
  }

  private static void run(String kernel, CudaGrid grid, Object... arguments) throws Exception {
    try (CudaModule module = load()) {
      new CudaKernel(module, kernel).launch(grid, arguments);
      new CudaDevice(0).synchronize();
    }
  }

  /** What these kernels, run in turn, leave in four zeroed ints. */
  private static int[] results(String... kernels) throws Exception {
    int[] values = new int[4];
    try (CudaModule module = load();
        var buffer = new CudaBuffer(new CudaDevice(0), 16)) {
      buffer.copyFrom(values);
      for (String kernel : kernels) {
        new CudaKernel(module, kernel).launch(ONE_THREAD, buffer);
      }
      buffer.copyTo(values);
      new CudaDevice(0).synchronize();
    }
    return values;
  }
}
