package com.ibm.cuda.types;

/**
 * CUDA's {@code __half}, an IEEE 754 number of 16 bits. Two are equal if their bits are.
 *
 * @param bits its encoding, as it lies in memory; {@link #of} converts a number
 */
public record Half(short bits) {
  private static final int FRACTION_BITS = 10;
  private static final int LEAST_EXPONENT = -14;
  private static final int SIGN = 0x8000;
  private static final int INFINITY = 0x7c00;
  private static final short NAN = 0x7fff;

  /**
   * Rounds to the nearest half, and to the even one of two that are as near.
   *
   * @param value any number
   * @return the half, which is infinite from 65520 up
   */
  public static Half of(float value) {
    if (Float.isNaN(value)) {
      return new Half(NAN);
    }
    int exponent = Math.max(Math.getExponent(value), LEAST_EXPONENT);
    // The significand's leading 1 carries into the exponent's field, and so does rounding up.
    double significand = Math.rint(Math.scalb(Math.abs(value), FRACTION_BITS - exponent));
    double magnitude = ((exponent - LEAST_EXPONENT) << FRACTION_BITS) + significand;
    int sign = (Float.floatToRawIntBits(value) >>> Short.SIZE) & SIGN;
    return new Half((short) (sign | (int) Math.min(magnitude, INFINITY)));
  }

  /** {@return the same number, exactly} */
  public float floatValue() {
    int magnitude = bits & (SIGN - 1);
    float value;
    if (magnitude >= INFINITY) {
      value = magnitude == INFINITY ? Float.POSITIVE_INFINITY : Float.NaN;
    } else {
      int steps = Math.max((magnitude >> FRACTION_BITS) - 1, 0);
      float significand = (float) (magnitude - (steps << FRACTION_BITS));
      value = Math.scalb(significand, LEAST_EXPONENT + steps - FRACTION_BITS);
    }
    return bits < 0 ? -value : value;
  }

  /** {@return the number as a {@code float} would show it} */
  @Override
  public String toString() {
    return Float.toString(floatValue());
  }
}
