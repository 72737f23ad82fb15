package cuda4j.tests.textures;

import static cuda4j.tests.support.CudaAssertions.assertCode;
import static cuda4j.tests.support.CudaAssertions.assertIllegal;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.ibm.cuda.CudaBuffer;
import com.ibm.cuda.CudaError;
import com.ibm.cuda.CudaException;
import com.ibm.cuda.CudaPitchedBuffer;
import com.ibm.cuda.texture.ArrayShape;
import com.ibm.cuda.texture.CudaArray;
import com.ibm.cuda.texture.Sampler;
import com.ibm.cuda.texture.Sampler.Addressing;
import com.ibm.cuda.texture.Sampler.Filter;
import com.ibm.cuda.texture.TexelFormat;
import com.ibm.cuda.texture.TextureObject;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.function.IntToDoubleFunction;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Coordinates become the values that Java computes. */
class SamplingTest extends WithTextures {
  private static final float BORDER = -64;
  private static final int PLACES = 256;

  /** Single floats, and how to read them at coordinates in texels. */
  private static final class Image {
    final int[] size;
    final float[] texels;
    final Sampler sampler;

    Image(int[] size, Sampler sampler) {
      this.size = size;
      this.sampler = sampler;
      texels = new float[Arrays.stream(size).reduce(1, (a, b) -> a * b)];
      Random random = new Random(size.length);
      for (int i = 0; i < texels.length; i++) {
        texels[i] = random.nextInt(64);
      }
    }

    /** Blends along {@code axis} and those below it, with the higher ones fixed in {@code base}. */
    double read(double[] place, int axis, int base) {
      if (axis < 0) {
        return texels[base];
      }
      boolean linear = sampler.getFilter() == Filter.LINEAR;
      double at = linear ? place[axis] - 0.5 : Math.floor(place[axis]);
      int first = (int) Math.floor(at);
      return (1 - (at - first)) * tap(place, axis, base, first)
          + (at - first) * tap(place, axis, base, first + 1);
    }

    private double tap(double[] place, int axis, int base, int index) {
      int length = size[axis];
      int forward = Math.floorMod(index, length);
      int inside =
          switch (sampler.getAddressing().get(axis)) {
            case WRAP -> forward;
            case MIRROR -> Math.floorDiv(index, length) % 2 == 0 ? forward : length - 1 - forward;
            case CLAMP -> Math.max(0, Math.min(index, length - 1));
            case BORDER -> index == forward ? index : -1;
          };
      return inside < 0 ? BORDER : read(place, axis - 1, base * length + inside);
    }
  }

  static Stream<Sampler> samplers() {
    var samplers = Stream.<Sampler>builder();
    for (Addressing addressing : Addressing.values()) {
      samplers.add(NORMALIZED.withAddressing(addressing));
    }
    samplers.add(NORMALIZED.withAddressing(Addressing.MIRROR, Addressing.BORDER, Addressing.WRAP));
    samplers.add(NEAREST).add(NEAREST.withAddressing(Addressing.BORDER));
    return samplers
        .build()
        .map(sampler -> sampler.withBorder(BORDER, 0, 0, 0))
        .flatMap(sampler -> Stream.of(sampler, sampler.withFilter(Filter.LINEAR)));
  }

  @ParameterizedTest(name = "sampler {index}")
  @MethodSource("samplers")
  void quartersOfATexelAreReadExactly(Sampler sampler) throws Exception {
    Random random = new Random(1);
    for (int axes = 1; axes <= 3; axes++) {
      var image = new Image(Arrays.copyOf(new int[] {8, 4, 2}, axes), sampler);
      compare(image, length -> random.nextInt(20 * length) / 4.0 - 2 * length, 0);
    }
  }

  @Test
  void otherPlacesAreBlendedToTheNearest256th() throws Exception {
    Random random = new Random(2);
    for (int axes = 1; axes <= 3; axes++) {
      var image =
          new Image(Arrays.copyOf(new int[] {7, 5, 3}, axes), NORMALIZED.withFilter(Filter.LINEAR));
      compare(image, length -> random.nextDouble() * length, axes * 64 / 256.0);
    }
  }

  private void compare(Image image, IntToDoubleFunction coordinate, double tolerance)
      throws CudaException {
    int axes = image.size.length;
    double[][] places = new double[PLACES][axes];
    float[] given = new float[4 * PLACES];
    for (int i = 0; i < PLACES; i++) {
      for (int axis = 0; axis < axes; axis++) {
        places[i][axis] = coordinate.applyAsDouble(image.size[axis]);
        int unit = image.sampler.hasNormalizedCoordinates() ? image.size[axis] : 1;
        given[4 * i + axis] = (float) (places[i][axis] / unit);
      }
    }
    CudaArray array = array(ArrayShape.of(TexelFormat.FLOAT32, image.size), image.texels);
    Read read = List.of(Read.LINE, Read.PLANE, Read.VOLUME).get(axes - 1);
    float[] values = sampleAll(texture(array, image.sampler), read, given);
    for (int i = 0; i < PLACES; i++) {
      assertEquals(
          image.read(places[i], axes - 1, 0), values[4 * i], tolerance, Arrays.toString(places[i]));
    }
  }

  @Test
  void layersAreNeverBlendedAndTheLastIsRepeated() throws Exception {
    Sampler linear = NEAREST.withFilter(Filter.LINEAR);
    var lines =
        texture(array(ArrayShape.of(TexelFormat.FLOAT32, 4).withLayers(3), counting(12)), linear);
    assertEquals(5.5f, sample(lines, Read.LINES, 1, 1)[0]);
    assertEquals(9.5f, sample(lines, Read.LINES, 1, 7)[0]);
    var planes =
        texture(
            array(ArrayShape.of(TexelFormat.FLOAT32, 2, 2).withLayers(3), counting(12)), linear);
    assertEquals(10.5f, sample(planes, Read.PLANES, 1, 1, 2)[0]);
  }

  @Test
  void aDirectionPicksAFaceAndATexelOfACube() throws Exception {
    ArrayShape shape = ArrayShape.cubemap(TexelFormat.FLOAT32, 2);
    var cube = texture(array(shape, counting(24)), NORMALIZED);
    var cubes = texture(array(shape.withLayers(2), counting(48)), NORMALIZED);
    // Each face's outward direction, and those in which its columns and its rows count up.
    int[][][] faces = {
      {{1, 0, 0}, {0, 0, -1}, {0, -1, 0}}, {{-1, 0, 0}, {0, 0, 1}, {0, -1, 0}},
      {{0, 1, 0}, {1, 0, 0}, {0, 0, 1}}, {{0, -1, 0}, {1, 0, 0}, {0, 0, -1}},
      {{0, 0, 1}, {1, 0, 0}, {0, -1, 0}}, {{0, 0, -1}, {-1, 0, 0}, {0, -1, 0}}
    };
    for (int texel = 0; texel < 24; texel++) {
      int[][] face = faces[texel / 4];
      float[] place = {0, 0, 0, 1};
      for (int axis = 0; axis < 3; axis++) {
        place[axis] =
            4 * face[0][axis]
                + ((texel & 1) * 2 - 1) * face[1][axis]
                + ((texel & 2) - 1) * face[2][axis];
      }
      assertEquals(texel + 1, sample(cube, Read.CUBE, place)[0]);
      assertEquals(texel + 25, sample(cubes, Read.CUBES, place)[0]);
    }
  }

  @Test
  void aSeamlessCubeBlendsAcrossItsEdges() throws Exception {
    CudaArray cube = array(ArrayShape.cubemap(TexelFormat.FLOAT32, 2), counting(24));
    Sampler linear = NORMALIZED.withFilter(Filter.LINEAR);
    // The edge between the first column of +x, which holds 1 and 3, and the last of +z, 18 and 20.
    assertEquals(19, sample(texture(cube, linear), Read.CUBE, 0.9999f, 0, 1)[0]);
    if (device.isCpu()) {
      assertUnsupported(
          () -> texture(cube, linear.withSeamlessCubemap()), "CPU device", "seamless");
    } else {
      assertEquals(
          10.5,
          sample(texture(cube, linear.withSeamlessCubemap()), Read.CUBE, 0.9999f, 0, 1)[0],
          0.1);
    }
  }

  @Test
  void levelsAreChosenBlendedShiftedAndBounded() throws Exception {
    CudaArray mipmap = mipmap();
    Sampler blended = NORMALIZED.withLevelFilter(Filter.LINEAR);
    assertLevels(texture(mipmap, NORMALIZED), 0, 0, 10, 20, 30);
    assertLevels(texture(mipmap, blended), 0, 2.5f, 12.5f, 17.5f, 30);
    assertLevels(texture(mipmap, blended.withLevelBias(1)), 0, 12.5f, 22.5f, 27.5f, 30);
    assertLevels(texture(mipmap, blended.withLevelRange(1, 1.5f)), 10, 10, 12.5f, 15, 15);
  }

  private void assertLevels(TextureObject texture, float... expected) throws CudaException {
    float[] levels = {-1, 0.25f, 1.25f, 1.75f, 9};
    float[] found = new float[levels.length];
    for (int i = 0; i < levels.length; i++) {
      found[i] = sample(texture, Read.LEVEL, 0.5f, 0.5f, levels[i])[0];
    }
    assertArrayEquals(expected, found);
  }

  @Test
  void theLongerGradientChoosesTheLevelUnlessReadsAreAnisotropic() throws Exception {
    CudaArray mipmap = mipmap();
    assertEquals(
        10, sample(texture(mipmap, NORMALIZED), Read.GRADIENT, 0.5f, 0.5f, 0.25f, 0.25f)[0]);
    assertEquals(
        20, sample(texture(mipmap, NORMALIZED), Read.GRADIENT, 0.5f, 0.5f, 0.125f, 0.5f)[0]);
    Sampler anisotropic = NORMALIZED.withFilter(Filter.LINEAR).withAnisotropy(16);
    if (device.isCpu()) {
      assertUnsupported(() -> texture(mipmap, anisotropic), "CPU device", "anisotropic");
    } else {
      assertEquals(
          0, sample(texture(mipmap, anisotropic), Read.GRADIENT, 0.5f, 0.5f, 0.125f, 0.5f)[0]);
    }
  }

  @Test
  void gatheringGivesOneChannelOfFourTexels() throws Exception {
    var texture =
        texture(
            array(ArrayShape.of(TexelFormat.FLOAT32X2, 3, 2).withGather(), counting(12)), NEAREST);
    assertArrayEquals(new float[] {9, 11, 5, 3}, sample(texture, Read.GATHER, 2, 1, 0));
    assertArrayEquals(new float[] {8, 10, 4, 2}, sample(texture, Read.GATHER, 1, 1, 1));
  }

  @Test
  void rowsOfABufferAreAddressedAndFiltered() throws Exception {
    var rows = own(CudaPitchedBuffer.allocate(device, 12, 2, 1));
    stream.copy(CudaPitchedBuffer.of(floats(counting(6)), 12, 2, 1), rows);
    stream.synchronize();
    var texture =
        own(TextureObject.of(rows, TexelFormat.FLOAT32, NEAREST.withFilter(Filter.LINEAR)));
    assertEquals(4, sample(texture, Read.PLANE, 2, 1)[0]);
    assertEquals(6, sample(texture, Read.PLANE, 9, 9)[0]);
    assertEquals(Optional.of(rows), texture.getRows());
    assertCode(
        CudaError.InvalidValue,
        () -> TextureObject.of(CudaPitchedBuffer.of(out, 12, 2, 1), TexelFormat.FLOAT32, NEAREST),
        "row pitch, 12,");
  }

  @Test
  void aBufferIsReadByIndexWithZerosOutside() throws Exception {
    CudaBuffer buffer = floats(counting(12));
    var texture = own(TextureObject.of(buffer.slice(0, 32), TexelFormat.FLOAT32X4, NEAREST));
    assertArrayEquals(new float[] {5, 6, 7, 8}, sample(texture, Read.INDEX, 1));
    assertArrayEquals(new float[4], sample(texture, Read.INDEX, 2));
    assertArrayEquals(new float[4], sample(texture, Read.INDEX, -1));
    assertTrue(TextureObject.getMaxLinearWidth(device, TexelFormat.FLOAT32) >= 1 << 27);
    assertCode(
        CudaError.InvalidValue,
        () -> TextureObject.of(buffer.atOffset(4), TexelFormat.FLOAT32, NEAREST),
        "address",
        512);
    assertIllegal(
        () -> TextureObject.of(buffer.slice(0, 6), TexelFormat.FLOAT32, NEAREST), "6 bytes");
  }

  @Test
  void whatTheDriverWouldSilentlyAlterIsRefused() throws Exception {
    CudaArray ints = array(ArrayShape.of(TexelFormat.INT32, 4));
    assertIllegal(
        () -> texture(ints, NEAREST.withAddressing(Addressing.WRAP)), "normalized coordinates");
    assertIllegal(() -> texture(mipmap(), NEAREST), "normalized coordinates");
    assertIllegal(() -> texture(ints, NEAREST.withFilter(Filter.LINEAR)), "normalized values");
    assertIllegal(() -> texture(ints, NEAREST.withNormalizedValues()), "INT32");
    assertIllegal(() -> TextureObject.of(out, TexelFormat.FLOAT32, NORMALIZED), "by index");
    assertIllegal(() -> NEAREST.withAnisotropy(17), 17);
    assertIllegal(() -> NEAREST.withLevelRange(2, 1), "2.0 to 1.0");
  }
}
