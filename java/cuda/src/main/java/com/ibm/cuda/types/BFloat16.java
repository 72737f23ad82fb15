package com.ibm.cuda.types;

/**
 * CUDA's {@code __nv_bfloat16}, the upper 16 bits of a {@code float}. Two are equal if their bits
 * are.
 *
 * @param bits its encoding, as it lies in memory; {@link #of} converts a number
 */
public record BFloat16(short bits) {
  private static final short NAN = 0x7fff;
  private static final int UNDER_A_HALF = 0x7fff;

  /**
   * Rounds to the nearest bfloat16, and to the even one of two that are as near.
   *
   * @param value any number
   * @return the bfloat16
   */
  public static BFloat16 of(float value) {
    int wide = Float.floatToRawIntBits(value);
    int odd = (wide >>> Short.SIZE) & 1;
    return new BFloat16(
        Float.isNaN(value) ? NAN : (short) ((wide + UNDER_A_HALF + odd) >>> Short.SIZE));
  }

  /** {@return the same number, exactly} */
  public float floatValue() {
    return Float.intBitsToFloat(bits << Short.SIZE);
  }

  /** {@return the number as a {@code float} would show it} */
  @Override
  public String toString() {
    return Float.toString(floatValue());
  }
}
