package cuda4j.tests.oracle;

import java.util.Random;
import java.util.stream.LongStream;

/** A binary floating-point format, worked out from its field widths so that all four are alike. */
enum FloatFormat {
  HALF(5, 10),
  BFLOAT(8, 7),
  SINGLE(8, 23),
  DOUBLE(11, 52);

  /** Where some narrower float or integer type overflows, underflows or stops being exact. */
  private static final int[] BOUNDARY_EXPONENTS = {
    -150, -149, -127, -126, -25, -24, -15, -14, -10, -7, -1, 0, 6, 7, 8, 14, 15, 16, 23, 24, 30, 31,
    32, 52, 62, 63, 64, 127, 128
  };

  /**
   * Cutting a fraction to one of these lengths gives exact values and ties for narrower formats.
   */
  private static final int[] FRACTION_LENGTHS = {0, 1, 2, 3, 4, 7, 8, 10, 11, 23, 24};

  final int bits;
  private final int fractionBits;
  private final int bias;
  private final long fractionMask;

  FloatFormat(int exponentBits, int fractionBits) {
    this.bits = 1 + exponentBits + fractionBits;
    this.fractionBits = fractionBits;
    this.bias = (1 << (exponentBits - 1)) - 1;
    this.fractionMask = (1L << fractionBits) - 1;
  }

  double decode(long value) {
    int exponent = (int) (value >>> fractionBits) & (2 * bias + 1);
    long fraction = value & fractionMask;
    double magnitude;
    if (exponent == 2 * bias + 1) {
      magnitude = fraction == 0 ? Double.POSITIVE_INFINITY : Double.NaN;
    } else {
      long significand = exponent == 0 ? fraction : fraction + (1L << fractionBits);
      magnitude = Math.scalb((double) significand, Math.max(exponent, 1) - bias - fractionBits);
    }
    return (value >>> (bits - 1) & 1) == 0 ? magnitude : -magnitude;
  }

  /** The nearest value of this format, ties to even. */
  double round(double value) {
    double rounded = Math.rint(value / ulp(value)) * ulp(value);
    return Math.abs(rounded) > max() ? rounded * Double.POSITIVE_INFINITY : rounded;
  }

  double ulp(double value) {
    return Math.scalb(
        1.0, Math.min(Math.max(Math.getExponent(value), 1 - bias), bias) - fractionBits);
  }

  double minNormal() {
    return Math.scalb(1.0, 1 - bias);
  }

  double max() {
    return decode(encode(bias, fractionMask));
  }

  /** Sixteen magnitudes, each with both signs. */
  long[] edges() {
    long half = 1L << (fractionBits - 1);
    long infinity = encode(bias + 1, 0);
    return LongStream.of(
            0,
            1,
            fractionMask,
            encode(1 - bias, 0),
            encode(-fractionBits - 1, 0),
            encode(-1, 0),
            encode(-1, fractionMask),
            encode(0, 0),
            encode(0, 1),
            encode(0, half),
            encode(1, half / 2),
            encode(1, half),
            encode(bias, fractionMask),
            infinity,
            infinity | half | 5,
            infinity | 3)
        .flatMap(magnitude -> LongStream.of(magnitude, magnitude | 1L << (bits - 1)))
        .toArray();
  }

  long random(Random random) {
    long fraction = random.nextLong() & fractionMask;
    long kept = ~(fractionMask >>> FRACTION_LENGTHS[random.nextInt(FRACTION_LENGTHS.length)]);
    long round = (random.nextInt(4) == 0 ? fractionMask : fraction) & kept;
    int boundary = BOUNDARY_EXPONENTS[random.nextInt(BOUNDARY_EXPONENTS.length)];
    long magnitude =
        switch (random.nextInt(8)) {
          case 0 -> random.nextLong();
          case 1, 2 -> encode(random.nextInt(7) - 3, fraction);
          case 3, 4 -> encode(boundary, round) + random.nextInt(3) - 1;
          case 5 -> encode(random.nextInt(14) - 2, round);
          case 6 -> encode(random.nextInt(3) - bias, fraction >>> random.nextInt(3));
          default -> encode(bias - random.nextInt(3), fraction);
        };
    long sign = 1L << (bits - 1);
    return (magnitude & (sign - 1)) | (random.nextBoolean() ? sign : 0);
  }

  private long encode(int exponent, long fraction) {
    return (long) Math.max(0, Math.min(exponent + bias, 2 * bias + 1)) << fractionBits | fraction;
  }
}
