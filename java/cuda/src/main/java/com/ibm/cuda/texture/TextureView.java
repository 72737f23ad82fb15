package com.ibm.cuda.texture;

/**
 * Some of an array's levels and layers, seen in a format whose texels or blocks are the size of the
 * array's texels.
 *
 * @param format how to read the bytes; a compressed one needs an array of {@code UINT32X2} or
 *     {@code UINT32X4}, and makes the texture four times as wide and as high
 * @param firstLevel the level that the texture has as its first
 * @param levels how many levels it has
 * @param firstLayer the layer that the texture has as its first
 * @param layers how many layers it has
 */
public record TextureView(
    TexelFormat format, int firstLevel, int levels, int firstLayer, int layers) {
  private static final int BLOCK_SIDE = 4;

  /** The fields of {@code CUDA_RESOURCE_VIEW_DESC}. */
  int[] words(ArrayShape shape) {
    TexelFormat stored = shape.getFormat();
    boolean holdsBlocks =
        shape.height > 0 && (stored == TexelFormat.UINT32X2 || stored == TexelFormat.UINT32X4);
    if (format == TexelFormat.NV12
        || format.getBytes() != stored.getBytes()
        || (format.isCompressed() && !holdsBlocks)
        || shape.isCubemap()
        || !ArrayRegion.within(firstLevel, levels, shape.getLevels())
        || !ArrayRegion.within(firstLayer, layers, shape.getLayers())) {
      throw new IllegalArgumentException("an array of " + shape + " cannot be seen as " + this);
    }
    int scale = format.isCompressed() ? BLOCK_SIDE : 1;
    return new int[] {
      format.viewCode,
      shape.width * scale,
      shape.height * scale,
      shape.depth,
      firstLevel,
      firstLevel + levels - 1,
      firstLayer,
      firstLayer + layers - 1
    };
  }
}
