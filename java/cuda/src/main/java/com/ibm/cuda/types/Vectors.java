package com.ibm.cuda.types;

/**
 * CUDA's vector types, each with the alignment that CUDA gives it. One of integers serves for the
 * unsigned type too, and a vector of one element is simply that element.
 */
public final class Vectors {
  private Vectors() {}

  /**
   * CUDA's {@code char2}.
   *
   * @param x the first element
   * @param y the second element
   */
  @Aligned(2)
  public record Byte2(byte x, byte y) {}

  /**
   * CUDA's {@code char3}.
   *
   * @param x the first element
   * @param y the second element
   * @param z the third element
   */
  public record Byte3(byte x, byte y, byte z) {}

  /**
   * CUDA's {@code char4}.
   *
   * @param x the first element
   * @param y the second element
   * @param z the third element
   * @param w the fourth element
   */
  @Aligned(4)
  public record Byte4(byte x, byte y, byte z, byte w) {}

  /**
   * CUDA's {@code short2}.
   *
   * @param x the first element
   * @param y the second element
   */
  @Aligned(4)
  public record Short2(short x, short y) {}

  /**
   * CUDA's {@code short3}.
   *
   * @param x the first element
   * @param y the second element
   * @param z the third element
   */
  public record Short3(short x, short y, short z) {}

  /**
   * CUDA's {@code short4}.
   *
   * @param x the first element
   * @param y the second element
   * @param z the third element
   * @param w the fourth element
   */
  @Aligned(8)
  public record Short4(short x, short y, short z, short w) {}

  /**
   * CUDA's {@code int2}.
   *
   * @param x the first element
   * @param y the second element
   */
  @Aligned(8)
  public record Int2(int x, int y) {}

  /**
   * CUDA's {@code int3}.
   *
   * @param x the first element
   * @param y the second element
   * @param z the third element
   */
  public record Int3(int x, int y, int z) {}

  /**
   * CUDA's {@code int4}.
   *
   * @param x the first element
   * @param y the second element
   * @param z the third element
   * @param w the fourth element
   */
  @Aligned(16)
  public record Int4(int x, int y, int z, int w) {}

  /**
   * CUDA's {@code longlong2}.
   *
   * @param x the first element
   * @param y the second element
   */
  @Aligned(16)
  public record Long2(long x, long y) {}

  /**
   * CUDA's {@code longlong3}.
   *
   * @param x the first element
   * @param y the second element
   * @param z the third element
   */
  public record Long3(long x, long y, long z) {}

  /**
   * CUDA's {@code longlong4}.
   *
   * @param x the first element
   * @param y the second element
   * @param z the third element
   * @param w the fourth element
   */
  @Aligned(16)
  public record Long4(long x, long y, long z, long w) {}

  /**
   * CUDA's {@code float2}.
   *
   * @param x the first element
   * @param y the second element
   */
  @Aligned(8)
  public record Float2(float x, float y) {}

  /**
   * CUDA's {@code float3}.
   *
   * @param x the first element
   * @param y the second element
   * @param z the third element
   */
  public record Float3(float x, float y, float z) {}

  /**
   * CUDA's {@code float4}.
   *
   * @param x the first element
   * @param y the second element
   * @param z the third element
   * @param w the fourth element
   */
  @Aligned(16)
  public record Float4(float x, float y, float z, float w) {}

  /**
   * CUDA's {@code double2}.
   *
   * @param x the first element
   * @param y the second element
   */
  @Aligned(16)
  public record Double2(double x, double y) {}

  /**
   * CUDA's {@code double3}.
   *
   * @param x the first element
   * @param y the second element
   * @param z the third element
   */
  public record Double3(double x, double y, double z) {}

  /**
   * CUDA's {@code double4}.
   *
   * @param x the first element
   * @param y the second element
   * @param z the third element
   * @param w the fourth element
   */
  @Aligned(16)
  public record Double4(double x, double y, double z, double w) {}

  /**
   * CUDA's {@code __half2}.
   *
   * @param x the first element
   * @param y the second element
   */
  @Aligned(4)
  public record Half2(Half x, Half y) {}

  /**
   * CUDA's {@code __nv_bfloat162}.
   *
   * @param x the first element
   * @param y the second element
   */
  @Aligned(4)
  public record BFloat16x2(BFloat16 x, BFloat16 y) {}
}
