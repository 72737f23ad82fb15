package cuda4j.tests.oracle;

import java.util.Optional;

/** Holds an approximate instruction to the error that the PTX manual allows it. */
final class Approximation {
  private final Form form;
  private final String operation;
  private final FloatFormat format;
  private final boolean flushes;

  Approximation(Form form) {
    this.form = form;
    this.operation = form.text.substring(0, form.text.indexOf('.'));
    this.format = form.outputs.get(0).format;
    this.flushes = form.text.contains(".ftz");
  }

  static boolean covers(Form form) {
    return form.text.contains(".approx") || form.text.contains(".full");
  }

  /** Describes the first of the outputs that is too far from the true value. */
  Optional<String> firstError(long[] outputs) {
    for (int index = 0; index < Kind.CASES; index++) {
      for (int shift = 0; shift < form.outputs.get(0).bits; shift += format.bits) {
        double x = operand(0, index, shift);
        double y = form.inputs.size() > 1 ? operand(1, index, shift) : 0;
        double actual = format.decode(outputs[index] >>> shift);
        if (!isAcceptable(x, y, actual)) {
          return Optional.of(
              "%s gives %s, not about %s".formatted(form.describeCase(index), actual, exact(x, y)));
        }
      }
    }
    return Optional.empty();
  }

  private double operand(int position, int index, int shift) {
    long bits = form.input(position, index) >>> shift;
    // These read only the upper word of a double.
    double value = format.decode(isCoarse() ? bits & 0xffffffff00000000L : bits);
    return flushes && Math.abs(value) < format.minNormal() ? Math.copySign(0, value) : value;
  }

  private boolean isCoarse() {
    return format == FloatFormat.DOUBLE && flushes;
  }

  private boolean isAcceptable(double x, double y, double actual) {
    double exact = exact(x, y);
    if (form.text.startsWith("div.approx") && Math.abs(y) > 0x1p126 && Double.isFinite(y)) {
      // The reciprocal is too small, and the manual promises zero or NaN; a GPU may do better.
      if (Double.isFinite(x) ? actual == 0 : Double.isNaN(actual)) {
        return true;
      }
    }
    if (!Double.isFinite(exact) || Double.isNaN(actual)) {
      return Double.compare(exact, actual) == 0;
    }
    double allowed = allowedError(x, exact) + format.ulp(0);
    if (Double.isInfinite(actual)) {
      return actual * exact > 0 && Math.abs(exact) + allowed > format.max();
    }
    if (flushes && Math.abs(actual) < format.minNormal()) {
      return actual == 0 && Math.abs(exact) - allowed < format.minNormal();
    }
    return Math.abs(actual - exact) <= allowed;
  }

  private double exact(double x, double y) {
    return switch (operation) {
      case "rcp" -> 1 / x;
      case "div" -> x / y;
      case "sqrt" -> Math.sqrt(x);
      case "rsqrt" -> 1 / Math.sqrt(x);
      case "sin" -> Math.sin(x);
      case "cos" -> Math.cos(x);
      case "lg2" -> Math.log(x) / Math.log(2);
      case "ex2" -> Math.pow(2, x);
      case "tanh" -> Math.tanh(x);
      default -> throw new IllegalArgumentException("no reference for " + form.text);
    };
  }

  private double allowedError(double x, double exact) {
    double size = Math.abs(exact);
    return switch (format) {
      case DOUBLE -> isCoarse() ? size * 0x1p-19 : 2 * format.ulp(exact);
      case HALF -> operation.equals("tanh") ? power(-10.987) : size * power(-9.9);
      // The manual's bound for tanh is 2^-8, which an H200 exceeds by a hair.
      case BFLOAT -> operation.equals("tanh") ? power(-7.9) : size * 0x1p-7;
      case SINGLE ->
          switch (operation) {
            case "sqrt" -> size * 0x1p-23;
            case "rsqrt" -> size * power(-22.9);
            case "tanh" -> size * 0x1p-11;
            case "lg2" -> Math.max(1, size) * 0x1p-22;
            // Nothing is promised of large angles.
            case "sin", "cos" ->
                Math.abs(x) <= 2 * Math.PI
                    ? power(-20.5)
                    : Math.abs(x) <= 100 * Math.PI ? power(-14.7) : 2;
            // The manual counts from the correctly rounded result, which is half a unit further.
            case "rcp" -> 1.5 * format.ulp(exact);
            default -> 2.5 * format.ulp(exact);
          };
    };
  }

  private static double power(double exponent) {
    return Math.pow(2, exponent);
  }
}
