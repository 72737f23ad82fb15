package cuda4j.tests.textures;

import static cuda4j.tests.support.CudaAssertions.assertClosed;
import static cuda4j.tests.support.CudaAssertions.assertIllegal;
import static cuda4j.tests.support.CudaAssertions.assertRefused;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;

import com.ibm.cuda.CudaBuffer;
import com.ibm.cuda.CudaException;
import com.ibm.cuda.CudaGraph;
import com.ibm.cuda.CudaKernel;
import com.ibm.cuda.CudaModule;
import com.ibm.cuda.CudaPitchedBuffer;
import com.ibm.cuda.CudaTexture;
import com.ibm.cuda.texture.ArrayShape;
import com.ibm.cuda.texture.CudaArray;
import com.ibm.cuda.texture.Sampler.Addressing;
import com.ibm.cuda.texture.Sampler.Filter;
import com.ibm.cuda.texture.SurfaceObject;
import com.ibm.cuda.texture.TexelFormat;
import com.ibm.cuda.texture.TextureObject;
import com.ibm.cuda.texture.TextureView;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** The original API's texture and surface references can be bound. */
class ReferenceTest extends WithTextures {
  private static final ArrayShape SQUARE = ArrayShape.of(TexelFormat.FLOAT32, 2, 2);

  private CudaModule old;
  private CudaTexture picture;

  @BeforeEach
  void loadReferences() throws Exception {
    old = own(new CudaModule(device, ReferenceTest.class.getResourceAsStream("references.ptx")));
    picture = old.getTexture("picture");
  }

  private float read(float x, float y, float level) throws CudaException {
    new CudaKernel(old, "sample").launch(ONE_THREAD, x, y, level, out);
    return floatsOf(out, 1)[0];
  }

  @Test
  void aReferenceTakesOnTheTexelsAndTheSampler() throws Exception {
    CudaArray array = array(SQUARE, counting(4));
    picture.bind(texture(array, NEAREST.withFilter(Filter.LINEAR)));
    assertEquals(2.5f, read(1, 1, 0));
    picture.bind(
        texture(
            array,
            NORMALIZED
                .withAddressing(Addressing.WRAP, Addressing.BORDER, Addressing.CLAMP)
                .withBorder(9, 0, 0, 0)));
    assertEquals(2, read(1.75f, 0.25f, 0));
    assertEquals(9, read(0.25f, 1.75f, 0));
    picture.bind(texture(mipmap(), NORMALIZED.withLevelFilter(Filter.LINEAR)));
    assertEquals(15, read(0.5f, 0.5f, 1.5f));
  }

  @Test
  void aReferenceReadsBuffers() throws Exception {
    CudaBuffer buffer = floats(counting(32));
    picture.bind(
        own(
            TextureObject.of(
                CudaPitchedBuffer.of(buffer, 64, 2, 1), TexelFormat.FLOAT32, NEAREST)));
    assertEquals(20, read(3, 1, 0));
    picture.bind(own(TextureObject.of(buffer, TexelFormat.FLOAT32X2, NEAREST)));
    new CudaKernel(old, "fetch").launch(ONE_THREAD, 5, out);
    assertEquals(11, floatsOf(out, 1)[0]);
  }

  @Test
  void aSurfaceReferenceIsWrittenAndBothTellTheirSizes() throws Exception {
    CudaArray canvas = array(ArrayShape.of(TexelFormat.INT32, 4, 6).withSurfaceAccess());
    picture.bind(texture(array(ArrayShape.of(TexelFormat.FLOAT32, 7, 3)), NEAREST));
    old.getSurface("canvas").bind(own(SurfaceObject.of(canvas)));
    new CudaKernel(old, "measure").launch(ONE_THREAD);
    assertArrayEquals(new int[] {7, 3, 4, 6}, intsOf(canvas.region(0, 0, 0, 4, 1, 1), 4));
  }

  @Test
  void theModuleKeepsWhatIsBoundAndNoGraphUsesIt() throws Exception {
    try (CudaArray array = array(SQUARE, counting(4));
        TextureObject texture = texture(array, NEAREST)) {
      picture.bind(texture);
    }
    array(SQUARE, -1, -1, -1, -1);
    assertEquals(3, read(0, 1, 0));

    var sample = new CudaKernel(old, "sample");
    CudaGraph.Work work = queue -> sample.launch(ONE_THREAD.withStream(queue), 1f, 1f, 0f, out);
    assertRefused(IllegalStateException.class, () -> CudaGraph.capture(device, work), "references");
    assertEquals(4, read(1, 1, 0));
  }

  @Test
  void viewsAndWhatIsClosedCannotBeBound() throws Exception {
    CudaArray array = array(SQUARE);
    var viewed =
        own(TextureObject.of(array, NEAREST, new TextureView(TexelFormat.INT32, 0, 1, 0, 1)));
    assertIllegal(() -> picture.bind(viewed), "view");
    TextureObject closed = texture(array, NEAREST);
    closed.close();
    assertClosed(() -> picture.bind(closed));
    old.close();
    assertClosed(() -> picture.bind(texture(array, NEAREST)));
  }
}
