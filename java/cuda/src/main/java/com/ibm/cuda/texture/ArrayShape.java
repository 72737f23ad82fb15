package com.ibm.cuda.texture;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** The format, size and options of a {@link CudaArray}. A shape never changes. */
public final class ArrayShape {
  static final int WORDS = 7;

  private static final int LAYERED = 0x01;
  private static final int SURFACE = 0x02;
  private static final int CUBEMAP = 0x04;
  private static final int GATHER = 0x08;
  private static final int COLOR_ATTACHMENT = 0x20;
  private static final int SPARSE = 0x40;
  private static final int DEFERRED = 0x80;
  private static final int VIDEO = 0x100;
  private static final int FACES = 6;

  private final TexelFormat format;

  // As CUDA has them: a missing dimension is 0, and layers and faces count as depth.
  final int width;
  final int height;
  final int depth;
  private final int flags;
  private final int levels;

  private ArrayShape(TexelFormat format, int width, int height, int depth, int flags, int levels) {
    if (format.isCompressed()) {
      format.requirePlain("make an array of");
    }
    this.format = format;
    this.width = width;
    this.height = height;
    this.depth = depth;
    this.flags = flags;
    this.levels = levels;
  }

  /**
   * Describes an array of one, two or three dimensions.
   *
   * @param format what a texel holds
   * @param extent the width, and then any height and depth, in texels
   * @return the shape
   */
  public static ArrayShape of(TexelFormat format, int... extent) {
    int[] all = Arrays.copyOf(extent, 3);
    if (extent.length < 1
        || extent.length > 3
        || Arrays.stream(all, 0, extent.length).anyMatch(n -> n < 1)) {
      throw new IllegalArgumentException(
          "an array has one to three positive lengths, not " + Arrays.toString(extent));
    }
    // The driver makes an array of planes only for the video engines.
    int flags = format == TexelFormat.NV12 ? VIDEO | SURFACE : 0;
    return new ArrayShape(format, all[0], all[1], all[2], flags, 1);
  }

  /**
   * Describes a cube. Its slices are the faces +x, -x, +y, -y, +z and -z.
   *
   * @param format what a texel holds
   * @param side the width and height of a face
   * @return the shape
   */
  public static ArrayShape cubemap(TexelFormat format, int side) {
    return of(format, side, side, FACES).with(CUBEMAP);
  }

  static ArrayShape ofWords(int[] words) {
    TexelFormat format = TexelFormat.of(words[3], words[4]);
    return new ArrayShape(
        format, words[0], words[1], words[2], words[5] & ~DEFERRED, Math.max(words[6], 1));
  }

  /**
   * Stacks separate images of this shape, between which nothing is filtered.
   *
   * @param layers how many
   * @return the changed shape
   */
  public ArrayShape withLayers(int layers) {
    if (isVolume() || layers < 1 || layers > Integer.MAX_VALUE / FACES) {
      throw new IllegalArgumentException(
          "an array of " + this + " cannot have " + layers + " layers");
    }
    int slices = isCubemap() ? FACES * layers : layers;
    return new ArrayShape(format, width, height, slices, flags | LAYERED, levels);
  }

  /**
   * Makes a mipmap, in which each level is half the size of the one before, rounded down.
   *
   * @param count how many levels there are in all
   * @return the changed shape
   */
  public ArrayShape withLevels(int count) {
    int longest = Math.max(Math.max(width, height), isVolume() ? depth : 0);
    int most =
        format == TexelFormat.NV12 ? 1 : Integer.SIZE - Integer.numberOfLeadingZeros(longest);
    if (count < 1 || count > most) {
      throw new IllegalArgumentException(
          "an array of " + this + " has from 1 to " + most + " levels, not " + count);
    }
    return new ArrayShape(format, width, height, depth, flags, count);
  }

  /** {@return this shape, fit for a {@link SurfaceObject}} */
  public ArrayShape withSurfaceAccess() {
    return with(SURFACE);
  }

  /** {@return this shape, fit for {@code tex2Dgather}, which needs two dimensions} */
  public ArrayShape withGather() {
    if (height == 0 || depth > 0) {
      throw new IllegalArgumentException(
          "gathering needs two dimensions and no layers, not " + this);
    }
    return with(GATHER);
  }

  /** {@return this shape, with memory only where {@link CudaArray#getTiles} gives it some} */
  public ArrayShape withSparseTiles() {
    if (height == 0) {
      throw new IllegalArgumentException("a sparse array has two or three dimensions, not " + this);
    }
    return with(SPARSE);
  }

  /** {@return this shape, as that of an external image which the other API renders to} */
  public ArrayShape withColorAttachment() {
    return with(COLOR_ATTACHMENT);
  }

  /** This shape, for an array that gets all its memory after it is made. */
  ArrayShape deferred() {
    return requireDense().with(DEFERRED);
  }

  ArrayShape requireDense() {
    if (isSparse()) {
      throw new IllegalArgumentException("a sparse array gets its memory tile by tile");
    }
    return this;
  }

  private ArrayShape with(int flag) {
    return new ArrayShape(format, width, height, depth, flags | flag, levels);
  }

  /** {@return what a texel holds} */
  public TexelFormat getFormat() {
    return format;
  }

  /** {@return the texels in a row} */
  public int getWidth() {
    return width;
  }

  /** {@return the rows in a slice} */
  public int getHeight() {
    return Math.max(height, 1);
  }

  /** {@return the number of slices: the depth, the layers, or the faces of all the layers} */
  public int getDepth() {
    return Math.max(depth, 1);
  }

  /** {@return the number of layers, which is 1 if it is not layered} */
  public int getLayers() {
    return isVolume() ? 1 : getDepth() / (isCubemap() ? FACES : 1);
  }

  /** {@return the number of mipmap levels} */
  public int getLevels() {
    return levels;
  }

  /** {@return whether it is a cube, or layers of them} */
  public boolean isCubemap() {
    return (flags & CUBEMAP) != 0;
  }

  /** {@return whether a {@link SurfaceObject} can be made of it} */
  public boolean hasSurfaceAccess() {
    return (flags & SURFACE) != 0;
  }

  /** {@return whether it has memory only where it is given some} */
  public boolean isSparse() {
    return (flags & SPARSE) != 0;
  }

  /** The bytes of the texels, to which a device adds padding. */
  long bytes() {
    double total = 0;
    for (int level = 0; level < levels; level++) {
      double slices = isVolume() ? Math.max(depth >> level, 1) : getDepth();
      total += slices * Math.max(width >> level, 1) * Math.max(height >> level, 1);
    }
    return (long) (total * (format == TexelFormat.NV12 ? 1.5 : format.getBytes()));
  }

  /** How many coordinates pick a texel, apart from its layer or face. */
  int axes() {
    return isVolume() ? 3 : height > 0 ? 2 : 1;
  }

  boolean isVolume() {
    return depth > 0 && (flags & (LAYERED | CUBEMAP)) == 0;
  }

  /** The fields of {@code CUDA_ARRAY3D_DESCRIPTOR}, and the levels. */
  int[] words() {
    return new int[] {width, height, depth, format.code, format.getChannels(), flags, levels};
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof ArrayShape that && Arrays.equals(words(), that.words());
  }

  @Override
  public int hashCode() {
    return Arrays.hashCode(words());
  }

  @Override
  public String toString() {
    return width
        + (height > 0 ? " x " + height : "")
        + (isVolume() ? " x " + depth + " " : " ")
        + format
        + (isCubemap() ? ", cubemap" : "")
        + ((flags & LAYERED) != 0 ? ", " + getLayers() + " layers" : "")
        + (levels > 1 ? ", " + levels + " levels" : "");
  }
}
