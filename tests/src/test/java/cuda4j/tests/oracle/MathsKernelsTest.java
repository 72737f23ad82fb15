package cuda4j.tests.oracle;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.util.List;
import java.util.function.DoubleBinaryOperator;
import java.util.function.DoubleUnaryOperator;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.FieldSource;

class MathsKernelsTest extends Kernels {
  private static final int COUNT = 512;

  private static final double[] SPECIALS = {
    0.0, -0.0, 1, -1, 2, 0.5, Double.POSITIVE_INFINITY, Double.NEGATIVE_INFINITY, Double.NaN
  };

  /** With the errors that CUDA's manual allows, in units in the last place. */
  static final List<Function> FUNCTIONS =
      List.of(
          unary("sin", 2, 2, StrictMath::sin),
          unary("cos", 2, 2, StrictMath::cos),
          unary("tan", 4, 2, StrictMath::tan),
          unary("asin", 2, 2, StrictMath::asin),
          unary("acos", 2, 2, StrictMath::acos),
          unary("atan", 2, 2, StrictMath::atan),
          unary("sinh", 3, 2, StrictMath::sinh),
          unary("cosh", 2, 1, StrictMath::cosh),
          unary("tanh", 2, 1, StrictMath::tanh),
          unary("exp", 2, 1, StrictMath::exp),
          unary("exp2", 2, 1, x -> StrictMath.pow(2, x)),
          unary("expm1", 1, 1, StrictMath::expm1),
          unary("log", 1, 1, StrictMath::log),
          unary("log10", 2, 1, StrictMath::log10),
          unary("log1p", 1, 1, StrictMath::log1p),
          unary("sqrt", 0, 0, StrictMath::sqrt),
          unary("rsqrt", 2, 1, x -> 1 / StrictMath.sqrt(x)),
          unary("cbrt", 1, 1, StrictMath::cbrt),
          unary("floor", 0, 0, StrictMath::floor),
          unary("rint", 0, 0, StrictMath::rint),
          new Function("pow", 4, 2, MathsKernelsTest::powerAsInC),
          new Function("atan2", 3, 2, StrictMath::atan2),
          new Function("hypot", 3, 2, StrictMath::hypot),
          new Function("fmod", 0, 0, (a, b) -> a % b),
          new Function("remainder", 0, 0, StrictMath::IEEEremainder),
          new Function("copysign", 0, 0, StrictMath::copySign));

  record Function(String name, int singleUlps, int doubleUlps, DoubleBinaryOperator reference) {
    @Override
    public String toString() {
      return name;
    }
  }

  @ParameterizedTest(name = "{0}")
  @FieldSource("FUNCTIONS")
  void isWithinItsDocumentedError(Function function) throws Exception {
    check(function, "Single", FloatFormat.SINGLE, function.singleUlps());
    // Java's own doubles may be a unit off, unless the function is exact.
    check(
        function,
        "Double",
        FloatFormat.DOUBLE,
        function.doubleUlps() == 0 ? 0 : function.doubleUlps() + 1);
  }

  private void check(Function function, String suffix, FloatFormat format, int ulps)
      throws Exception {
    double[] as = new double[COUNT];
    double[] bs = new double[COUNT];
    for (int i = 0; i < COUNT; i++) {
      boolean special = i < SPECIALS.length * SPECIALS.length;
      as[i] = special ? SPECIALS[i % SPECIALS.length] : argument(format);
      bs[i] = special ? SPECIALS[i / SPECIALS.length] : argument(format);
    }
    double[] results = new double[COUNT];
    run(function.name() + suffix, 1, COUNT, as, bs, results);

    for (int i = 0; i < COUNT; i++) {
      double expected = format.round(function.reference().applyAsDouble(as[i], bs[i]));
      String call = function + suffix + "(" + as[i] + ", " + bs[i] + ")";
      assertEquals(
          expected, results[i], Double.isFinite(expected) ? ulps * format.ulp(expected) : 0, call);
    }
  }

  /** Mostly moderate, but also of any size, which takes the slow paths of argument reduction. */
  private double argument(FloatFormat format) {
    double moderate = Math.scalb(random.nextDouble() * 2 - 1, random.nextInt(9) - 2);
    double any = format.decode(format.random(random));
    return random.nextInt(4) == 0 && !Double.isNaN(any) ? any : format.round(moderate);
  }

  private static double powerAsInC(double base, double exponent) {
    return base == 1 || (base == -1 && Double.isInfinite(exponent))
        ? 1
        : StrictMath.pow(base, exponent);
  }

  private static Function unary(
      String name, int singleUlps, int doubleUlps, DoubleUnaryOperator reference) {
    return new Function(name, singleUlps, doubleUlps, (a, unused) -> reference.applyAsDouble(a));
  }
}
