package cuda4j.tests.textures;

import static cuda4j.tests.support.CudaAssertions.assertCode;

import com.ibm.cuda.CudaBuffer;
import com.ibm.cuda.CudaDevice;
import com.ibm.cuda.CudaError;
import com.ibm.cuda.CudaException;
import com.ibm.cuda.CudaGrid;
import com.ibm.cuda.CudaKernel;
import com.ibm.cuda.CudaModule;
import com.ibm.cuda.compiler.CompileOptions;
import com.ibm.cuda.compiler.CudaCompiler;
import com.ibm.cuda.compiler.CudaSource;
import com.ibm.cuda.junit.NeedsToolkit;
import com.ibm.cuda.texture.ArrayRegion;
import com.ibm.cuda.texture.ArrayShape;
import com.ibm.cuda.texture.CudaArray;
import com.ibm.cuda.texture.Sampler;
import com.ibm.cuda.texture.TexelFormat;
import com.ibm.cuda.texture.TextureObject;
import cuda4j.tests.support.OnStreams;
import java.util.Arrays;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.function.Executable;

/** Gives each test the kernels of {@code textures.cu}. */
@NeedsToolkit
abstract class WithTextures extends OnStreams {
  /** Which function a kernel reads with. */
  enum Read {
    LINE,
    PLANE,
    VOLUME,
    LINES,
    PLANES,
    CUBE,
    CUBES,
    LEVEL,
    GRADIENT,
    GATHER,
    INDEX;

    @SuppressWarnings("EnumOrdinal") // The kernels list them in the same order.
    int code() {
      return ordinal();
    }
  }

  static final CudaGrid ONE_THREAD = new CudaGrid(1, 1);
  static final Sampler NEAREST = Sampler.defaults();
  static final Sampler NORMALIZED = NEAREST.withNormalizedCoordinates();
  private static byte[] image;

  CudaModule module;

  @BeforeEach
  final void loadKernels() throws Exception {
    module = own(new CudaModule(device, image(device)));
  }

  static synchronized byte[] image(CudaDevice device) throws Exception {
    if (image == null) {
      var source = CudaSource.ofResource(WithTextures.class, "textures.cu");
      image = CudaCompiler.compile(device, source, CompileOptions.defaults()).toByteArray();
    }
    return image;
  }

  final CudaKernel kernel(String name) throws CudaException {
    return new CudaKernel(module, name);
  }

  final CudaArray array(ArrayShape shape) throws CudaException {
    return own(CudaArray.allocate(device, shape));
  }

  final CudaArray array(ArrayShape shape, float... texels) throws CudaException {
    CudaArray array = array(shape);
    array.copyFrom(texels);
    return array;
  }

  /** A mipmap of 8 x 8 floats, in which each level holds ten times its number. */
  final CudaArray mipmap() throws CudaException {
    CudaArray mipmap = array(ArrayShape.of(TexelFormat.FLOAT32, 8, 8).withLevels(4));
    for (int level = 0; level < 4; level++) {
      float[] texels = new float[64 >> (2 * level)];
      Arrays.fill(texels, 10f * level);
      mipmap.getLevel(level).copyFrom(texels);
    }
    return mipmap;
  }

  final TextureObject texture(CudaArray array, Sampler sampler) throws CudaException {
    return own(TextureObject.of(array, sampler));
  }

  final CudaBuffer floats(float... values) throws CudaException {
    CudaBuffer buffer = own(new CudaBuffer(device, 4L * values.length));
    buffer.copyFrom(values);
    return buffer;
  }

  /** Four channels for each four numbers of {@code places}. */
  final float[] sampleAll(TextureObject texture, Read read, float[] places) throws CudaException {
    CudaBuffer buffer = floats(places);
    kernel("sample")
        .launch(new CudaGrid(places.length / 4, 1), texture, read.code(), buffer, buffer);
    return floatsOf(buffer, places.length);
  }

  /** The four channels at one place. */
  final float[] sample(TextureObject texture, Read read, float... place) throws CudaException {
    return sampleAll(texture, read, Arrays.copyOf(place, 4));
  }

  static float[] floatsOf(CudaBuffer buffer, int count) throws CudaException {
    buffer.getDevice().synchronize();
    float[] values = new float[count];
    buffer.copyTo(values);
    return values;
  }

  static int[] intsOf(ArrayRegion region, int count) throws CudaException {
    int[] values = new int[count];
    region.copyTo(values);
    return values;
  }

  /** 1, 2, 3 and so on. */
  static float[] counting(int count) {
    float[] values = new float[count];
    for (int i = 0; i < count; i++) {
      values[i] = i + 1;
    }
    return values;
  }

  static int texels(ArrayShape shape) {
    return shape.getWidth() * shape.getHeight() * shape.getDepth();
  }

  static void assertUnsupported(Executable call, Object... parts) {
    assertCode(CudaError.NotSupported, call, parts);
  }
}
