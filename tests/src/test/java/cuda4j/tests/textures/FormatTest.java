package cuda4j.tests.textures;

import static cuda4j.tests.support.CudaAssertions.assertIllegal;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;

import com.ibm.cuda.CudaException;
import com.ibm.cuda.texture.ArrayShape;
import com.ibm.cuda.texture.CudaArray;
import com.ibm.cuda.texture.Sampler;
import com.ibm.cuda.texture.Sampler.Addressing;
import com.ibm.cuda.texture.TexelFormat;
import com.ibm.cuda.texture.TextureObject;
import com.ibm.cuda.texture.TextureView;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;

/** A texel's bytes become the numbers that its format and its view say. */
class FormatTest extends WithTextures {
  private static final byte[] BYTES = {0, 100, -128, -1};
  private static final short[] SHORTS = {0, 0x3c00, -32768, (short) 0xc500};

  private CudaArray texelOf(TexelFormat format) throws CudaException {
    CudaArray array = array(ArrayShape.of(format, 1));
    if (format.getBytes() == 4) {
      array.copyFrom(BYTES);
    } else {
      array.copyFrom(SHORTS);
    }
    return array;
  }

  private int[] integers(TextureObject texture, float x) throws CudaException {
    int[] values = new int[4];
    kernel("integers").launch(ONE_THREAD, texture, x, out);
    out.copyTo(values);
    return values;
  }

  private void assertFloats(TexelFormat format, Sampler sampler, float tolerance, float... expected)
      throws CudaException {
    assertArrayEquals(
        expected,
        sample(texture(texelOf(format), sampler), Read.LINE, 0),
        tolerance,
        format::toString);
  }

  @Test
  void integersAreExtended() throws Exception {
    assertArrayEquals(
        new int[] {0, 100, 128, 255}, integers(texture(texelOf(TexelFormat.UINT8X4), NEAREST), 0));
    assertArrayEquals(
        new int[] {0, 100, -128, -1}, integers(texture(texelOf(TexelFormat.INT8X4), NEAREST), 0));
    assertArrayEquals(
        new int[] {0, 0x3c00, 0x8000, 0xc500},
        integers(texture(texelOf(TexelFormat.UINT16X4), NEAREST), 0));
    assertArrayEquals(
        new int[] {0, 0x3c00, -0x8000, -0x3b00},
        integers(texture(texelOf(TexelFormat.INT16X4), NEAREST), 0));
  }

  @Test
  void aBorderOfIntegersHoldsIntegers() throws Exception {
    Sampler sampler = NEAREST.withAddressing(Addressing.BORDER).withBorder(1, -2, 3, 100);
    assertArrayEquals(
        new int[] {1, -2, 3, 100}, integers(texture(texelOf(TexelFormat.INT16X4), sampler), 5));
  }

  @Test
  void normalizedIntegersAndHalvesAreFloats() throws Exception {
    Sampler sampler = NEAREST.withNormalizedValues();
    assertFloats(TexelFormat.UINT8X4, sampler, 0, 0, 100 / 255f, 128 / 255f, 1);
    assertFloats(TexelFormat.INT8X4, sampler, 2e-5f, 0, 100 / 127f, -1, -1 / 127f);
    assertFloats(
        TexelFormat.UINT16X4, sampler, 0, 0, 0x3c00 / 65535f, 0x8000 / 65535f, 0xc500 / 65535f);
    assertFloats(TexelFormat.INT16X4, sampler, 0, 0, 0x3c00 / 32767f, -1, -0x3b00 / 32767f);
    assertFloats(TexelFormat.FLOAT16X4, NEAREST, 0, 0, 1, -0f, -5);
    assertFloats(TexelFormat.UINT8X4, NEAREST.withSrgb(), 2e-3f, 0, 0.12744f, 0.21586f, 1);
  }

  @Test
  void missingChannelsAreZero() throws Exception {
    assertArrayEquals(
        new float[] {1, 2, 0, 0},
        sample(
            texture(array(ArrayShape.of(TexelFormat.FLOAT32X2, 1), 1, 2), NEAREST), Read.LINE, 0));
  }

  @Test
  void aViewChangesTheFormatTheLevelsAndTheLayers() throws Exception {
    CudaArray layers = array(ArrayShape.of(TexelFormat.UINT32, 1, 1).withLayers(4));
    layers.copyFrom(counting(4));
    var middle = new TextureView(TexelFormat.FLOAT32, 0, 1, 1, 2);
    var texture = own(TextureObject.of(layers, NEAREST, middle));
    assertEquals(2, sample(texture, Read.PLANES, 0, 0, 0)[0]);
    assertEquals(3, sample(texture, Read.PLANES, 0, 0, 3)[0]);
    assertEquals(Optional.of(middle), texture.getView());
    assertEquals(Optional.of(layers), texture.getArray());
    assertEquals(TexelFormat.FLOAT32, texture.getFormat());

    texture =
        own(
            TextureObject.of(
                mipmap(), NORMALIZED, new TextureView(TexelFormat.FLOAT32, 1, 2, 0, 1)));
    assertEquals(10, sample(texture, Read.LEVEL, 0, 0, 0)[0]);
    assertEquals(20, sample(texture, Read.LEVEL, 0, 0, 3)[0]);

    for (TextureView wrong :
        List.of(
            new TextureView(TexelFormat.FLOAT16, 0, 1, 0, 1),
            new TextureView(TexelFormat.FLOAT32, 0, 2, 0, 1),
            new TextureView(TexelFormat.FLOAT32, 0, 1, 3, 2))) {
      assertIllegal(() -> TextureObject.of(layers, NEAREST, wrong), "cannot be seen as");
    }
  }

  @Test
  void aViewDecompressesBlocks() throws Exception {
    CudaArray blocks = array(ArrayShape.of(TexelFormat.UINT32X2, 1, 1));
    // Red and blue in 5:6:5 bits, and then two bits a texel, of which only the sixth picks blue.
    blocks.copyFrom(new int[] {0x001f_f800, 1 << 10});
    var view = new TextureView(TexelFormat.BC1, 0, 1, 0, 1);
    if (device.isCpu()) {
      assertUnsupported(() -> TextureObject.of(blocks, NEAREST, view), "CPU device", "compressed");
    } else {
      var texture = own(TextureObject.of(blocks, NEAREST, view));
      assertArrayEquals(new float[] {1, 0, 0, 1}, sample(texture, Read.PLANE, 2, 1));
      assertArrayEquals(new float[] {0, 0, 1, 1}, sample(texture, Read.PLANE, 1, 1));
    }
  }
}
