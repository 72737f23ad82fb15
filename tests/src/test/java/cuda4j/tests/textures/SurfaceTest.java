package cuda4j.tests.textures;

import static cuda4j.tests.support.CudaAssertions.assertCode;
import static cuda4j.tests.support.CudaAssertions.assertIllegal;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;

import com.ibm.cuda.CudaError;
import com.ibm.cuda.CudaException;
import com.ibm.cuda.CudaGrid;
import com.ibm.cuda.CudaKernel.Parameters;
import com.ibm.cuda.Dim3;
import com.ibm.cuda.texture.ArrayShape;
import com.ibm.cuda.texture.CudaArray;
import com.ibm.cuda.texture.SurfaceObject;
import com.ibm.cuda.texture.TexelFormat;
import com.ibm.cuda.texture.TextureObject;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Kernels read and write arrays, and take textures and surfaces in every way of launching. */
class SurfaceTest extends WithTextures {
  private static final ArrayShape PLANE = ArrayShape.of(TexelFormat.INT32, 5, 3);

  record Job(float scale, TextureObject from, SurfaceObject to) {}

  interface Scale {
    void run(CudaGrid grid, float scale, TextureObject from, SurfaceObject to) throws CudaException;
  }

  @Test
  void everyShapeIsReadAndWritten() throws Exception {
    assertTriples(Read.LINE, writable(ArrayShape.of(TexelFormat.INT32, 5)));
    assertTriples(Read.PLANE, writable(PLANE));
    assertTriples(Read.VOLUME, writable(ArrayShape.of(TexelFormat.INT32, 5, 3, 2)));
    assertTriples(Read.LINES, writable(ArrayShape.of(TexelFormat.INT32, 5).withLayers(2)));
    assertTriples(Read.PLANES, writable(PLANE.withLayers(2)));
    assertTriples(Read.CUBE, writable(ArrayShape.cubemap(TexelFormat.INT32, 2)));
    assertTriples(Read.PLANE, writable(PLANE.withLevels(2)));
    assertTriples(Read.PLANE, writable(PLANE.withLevels(2)).getLevel(1));
    assertIllegal(() -> SurfaceObject.of(array(PLANE)), "withSurfaceAccess");
  }

  private CudaArray writable(ArrayShape shape) throws CudaException {
    return array(shape.withSurfaceAccess());
  }

  private void assertTriples(Read read, CudaArray array) throws CudaException {
    ArrayShape shape = array.getShape();
    int count = texels(shape);
    array.copyFrom(IntStream.range(0, count).toArray());
    var grid =
        new CudaGrid(new Dim3(shape.getWidth(), shape.getHeight(), shape.getDepth()), new Dim3(1));
    kernel("triple").launch(grid, own(SurfaceObject.of(array)), read.code());
    assertArrayEquals(
        IntStream.range(0, count).map(i -> 3 * i).toArray(), intsOf(array, count), shape::toString);
  }

  @Test
  void outsideIsClampedOrZero() throws Exception {
    CudaArray array = writable(PLANE);
    int[] texels = IntStream.rangeClosed(1, 15).toArray();
    array.copyFrom(texels);
    var surface = own(SurfaceObject.of(array));
    for (int[] test : new int[][] {{5, 1, 10}, {-1, 1, 6}, {2, 3, 13}, {2, -4, 3}}) {
      kernel("outside").launch(ONE_THREAD, surface, test[0], test[1], out);
      int[] found = new int[2];
      out.copyTo(found);
      assertArrayEquals(new int[] {test[2], 0}, found);
    }
    assertArrayEquals(texels, intsOf(array, 15));
  }

  @Test
  void vectorsMoveWhole() throws Exception {
    CudaArray bytes = writable(ArrayShape.of(TexelFormat.UINT8X4, 2));
    CudaArray floats = writable(ArrayShape.of(TexelFormat.FLOAT32X4, 2));
    bytes.copyFrom(new int[] {0x01020384, 0x05060708});
    floats.copyFrom(counting(8));
    kernel("reverseChannels")
        .launch(new CudaGrid(2, 1), own(SurfaceObject.of(bytes)), own(SurfaceObject.of(floats)));
    assertArrayEquals(new int[] {0x84030201, 0x08070605}, intsOf(bytes, 2));
    assertHolds(floats, 4, 3, 2, 1, 8, 7, 6, 5);
  }

  @Test
  void objectsGoInParametersRecordsAndInterfaces() throws Exception {
    ArrayShape shape = ArrayShape.of(TexelFormat.FLOAT32, 2);
    var from = texture(array(shape, 1, 2), NEAREST);
    var to = own(SurfaceObject.of(writable(shape)));
    var grid = new CudaGrid(2, 1);

    kernel("scale").launch(grid, new Parameters(3).add(2f).addObject(from).setObject(2, to));
    assertHolds(to.getArray(), 2, 4);
    kernel("scaleJob").launch(grid, new Job(3, from, to));
    assertHolds(to.getArray(), 3, 6);
    kernel("scale").bind(Scale.class).run(grid, 4, from, to);
    assertHolds(to.getArray(), 4, 8);

    assertCode(
        CudaError.InvalidValue,
        () -> kernel("scale").launch(grid, from, from, to),
        "parameter 0",
        "texture");
    assertIllegal(() -> kernel("scaleJob").launch(grid, new Job(3, null, to)), "Job.from is null");
  }

  private static void assertHolds(CudaArray array, float... expected) throws CudaException {
    float[] found = new float[expected.length];
    array.copyTo(found);
    assertArrayEquals(expected, found);
  }
}
