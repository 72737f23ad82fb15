package cuda4j.tests.textures;

import static cuda4j.tests.support.CudaAssertions.assertClosed;
import static cuda4j.tests.support.CudaAssertions.assertCode;
import static cuda4j.tests.support.CudaAssertions.assertIllegal;
import static cuda4j.tests.support.CudaAssertions.assertRefused;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assumptions.assumeFalse;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.ibm.cuda.CudaBuffer;
import com.ibm.cuda.CudaError;
import com.ibm.cuda.CudaException;
import com.ibm.cuda.CudaGraph;
import com.ibm.cuda.CudaGrid;
import com.ibm.cuda.CudaKernel;
import com.ibm.cuda.CudaKernel.Parameters;
import com.ibm.cuda.CudaModule;
import com.ibm.cuda.DeviceFeature;
import com.ibm.cuda.Dim3;
import com.ibm.cuda.compiler.CompileOptions;
import com.ibm.cuda.compiler.CudaCompiler;
import com.ibm.cuda.compiler.CudaSource;
import com.ibm.cuda.junit.NeedsToolkit;
import com.ibm.cuda.tensor.TensorElement;
import com.ibm.cuda.tensor.TensorMap;
import com.ibm.cuda.types.Aligned;
import cuda4j.tests.support.OnStreams;
import java.util.function.IntToDoubleFunction;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Bulk copies move the tiles that a map describes. */
@NeedsToolkit
class TensorMapTest extends OnStreams {
  private static final int WIDTH = 100;
  private static final int HEIGHT = 50;
  private static final CudaGrid ONE_BLOCK = new CudaGrid(1, 128);
  private static byte[] image;

  record Job(int width, int height, @Aligned(64) TensorMap from, @Aligned(64) TensorMap to) {}

  record Unaligned(TensorMap map) {}

  private CudaBuffer numbers;

  @BeforeEach
  void fill() throws CudaException {
    numbers = own(new CudaBuffer(device, 4 * WIDTH * HEIGHT));
    numbers.copyFrom(WithTextures.counting(WIDTH * HEIGHT));
  }

  private CudaKernel kernel(String name) throws Exception {
    assumeTrue(device.has(DeviceFeature.TENSOR_MAP_ACCESS_SUPPORTED), "needs tensor maps");
    if (image == null) {
      var source = CudaSource.ofResource(TensorMapTest.class, "tensors.cu");
      image = CudaCompiler.compile(device, source, CompileOptions.defaults()).toByteArray();
    }
    return new CudaKernel(own(new CudaModule(device, image)), name);
  }

  private TensorMap.Builder matrix(CudaBuffer buffer) {
    return TensorMap.over(buffer, TensorElement.FLOAT32, WIDTH, HEIGHT);
  }

  /** Runs a kernel whose last two parameters are a number of floats and room for them. */
  private void assertLoads(
      CudaKernel kernel, int floats, IntToDoubleFunction expected, Object... first)
      throws CudaException {
    CudaBuffer result = own(new CudaBuffer(device, 4L * floats));
    kernel.launch(ONE_BLOCK, Stream.concat(Stream.of(first), Stream.of(floats, result)).toArray());
    float[] found = WithTextures.floatsOf(result, floats);
    for (int i = 0; i < floats; i++) {
      assertEquals(expected.applyAsDouble(i), found[i], "element " + i);
    }
  }

  private static double at(int x, int y, double outside) {
    return x >= 0 && x < WIDTH && y >= 0 && y < HEIGHT ? 1 + x + y * WIDTH : outside;
  }

  @Test
  void tilesArriveWithZerosOrNanOutside() throws Exception {
    CudaKernel box = kernel("box");
    TensorMap map = matrix(numbers).l2Promotion(128).tiled(16, 8);
    assertLoads(box, 128, i -> at(4 + i % 16, 7 + i / 16, 0), map, 4, 7);
    assertLoads(box, 128, i -> at(92 + i % 16, -3 + i / 16, 0), map, 92, -3);
    map = matrix(numbers).fillWithNan().tiled(16, 8);
    assertLoads(box, 128, i -> at(-4 + i % 16, 45 + i / 16, Double.NaN), map, -4, 45);
  }

  @Test
  void swizzlesStepsAndStridesRearrangeThem() throws Exception {
    CudaKernel box = kernel("box");
    TensorMap swizzled = matrix(numbers).swizzle(128).tiled(32, 16);
    assertLoads(box, 512, i -> at((i % 32) ^ (i / 32 % 8 * 4), i / 32, 0), swizzled, 0, 0);
    assertLoads(
        box,
        64,
        i -> at(i % 16, 1 + i / 16 * 2, 0),
        matrix(numbers).steps(1, 2).tiled(16, 8),
        0,
        1);
    TensorMap gaps =
        TensorMap.over(numbers.atOffset(16), TensorElement.FLOAT32, 8, 5, 4)
            .strides(4 * WIDTH, 40 * WIDTH)
            .tiled(4, 2, 2);
    assertLoads(
        kernel("volume"), 16, i -> at(8 + i % 4, 21 + i / 4 % 2 + i / 8 * 10, 0), gaps, 4, 1, 2);
  }

  @Test
  void im2colGathersWhatEachTapOfAFilterSees() throws Exception {
    CudaKernel columns = kernel("columns");
    // Two pictures of 5 x 3 pixels with 4 channels, under a 3 x 3 filter with a padding of 1.
    int[] corner = {-1, -1};
    TensorMap map =
        TensorMap.over(numbers, TensorElement.FLOAT32, 4, 5, 3, 2).im2col(corner, corner, 4, 30);
    for (int tap = 0; tap < 9; tap++) {
      int tapX = tap % 3;
      int tapY = tap / 3;
      IntToDoubleFunction seen =
          i -> {
            int x = i / 4 % 5 + tapX - 1;
            int y = i / 20 % 3 + tapY - 1;
            return x < 0 || x >= 5 || y < 0 || y >= 3
                ? 0
                : 1 + i % 4 + 4 * x + 20 * y + i / 60 * 60;
          };
      assertLoads(columns, 120, seen, map, tapX, tapY);
    }
  }

  @Test
  void aGraphMovesEveryTileAndKeepsTheBuffers() throws Exception {
    CudaKernel doubleTiles = kernel("doubleTiles");
    CudaBuffer target = own(new CudaBuffer(device, numbers.getLength()));
    TensorMap from = matrix(numbers).tiled(32, 16);
    var job = new Job(32, 16, from, from.withBuffer(target));
    var grid = new CudaGrid(new Dim3(4, 4), new Dim3(128));
    var graph =
        own(CudaGraph.capture(device, queue -> doubleTiles.launch(grid.withStream(queue), job)));
    numbers.close();
    own(new CudaBuffer(device, target.getLength())).fillInt(-1, WIDTH * HEIGHT);

    graph.launch(stream);
    float[] found = WithTextures.floatsOf(target, WIDTH * HEIGHT);
    for (int i = 0; i < found.length; i++) {
      assertEquals(2 * (i + 1), found[i]);
    }
    assertClosed(() -> doubleTiles.launch(grid, job));
    assertThrows(IndexOutOfBoundsException.class, () -> job.to().withBuffer(target.atOffset(16)));
    assertCode(
        CudaError.InvalidValue, () -> doubleTiles.launch(grid, job.to()), "parameter 0", 128);
  }

  @Test
  void layoutsThatTheHardwareCannotTakeAreRefused() {
    assertIllegal(() -> TensorMap.over(numbers, TensorElement.UINT8), "one to five");
    assertIllegal(() -> matrix(numbers).tiled(16), "2 tile lengths");
    assertIllegal(() -> matrix(numbers).tiled(16, 257), "from 1 to 256");
    assertIllegal(() -> matrix(numbers).tiled(3, 8), "12 bytes");
    assertIllegal(() -> matrix(numbers).swizzle(32).tiled(16, 8), "wider than the swizzle");
    assertIllegal(() -> matrix(numbers).swizzle(48), "[0, 32, 64, 128]");
    assertIllegal(() -> matrix(numbers).strides(404).tiled(16, 8), "[404]");
    assertIllegal(() -> matrix(numbers).im2col(new int[0], new int[0], 4, 4), "three or more");
    assertIllegal(
        () -> TensorMap.over(numbers.atOffset(4), TensorElement.INT32, 4).tiled(4),
        "multiple of 16");
    assertIllegal(() -> TensorMap.over(numbers, TensorElement.INT32, 4).fillWithNan(), "no NaN");
    assertIllegal(() -> new Parameters(new Unaligned(null)), "Unaligned.map needs @Aligned");
    assertRefused(
        IndexOutOfBoundsException.class,
        () -> matrix(numbers.atOffset(16)).tiled(16, 8),
        20000,
        19984);
  }

  @Test
  void aDeviceWithoutThemSaysWhatIsNeeded() throws Exception {
    assumeFalse(
        device.has(DeviceFeature.TENSOR_MAP_ACCESS_SUPPORTED), "the device has tensor maps");
    assertCode(
        CudaError.NotSupported, () -> matrix(numbers).tiled(16, 8), "TENSOR_MAP_ACCESS_SUPPORTED");
  }
}
