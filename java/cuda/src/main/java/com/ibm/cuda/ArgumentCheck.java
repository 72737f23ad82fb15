package com.ibm.cuda;

import com.ibm.cuda.Arguments.Kind;
import com.ibm.cuda.KernelSignature.Parameter;
import com.ibm.cuda.internal.Log;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/**
 * Compares the types of a launch's arguments with the sizes of the kernel's parameters, and with
 * their types if its symbol tells them. The native library refuses too few arguments.
 */
final class ArgumentCheck {
  private final String kernel;
  private final List<Parameter> parameters;
  private final int @Nullable [] sizes;
  private final ParameterKind[] kinds;
  private final AtomicBoolean warnedOfSurplus = new AtomicBoolean();

  /** The signature is null if the driver cannot tell. */
  ArgumentCheck(String kernel, @Nullable KernelSignature signature) {
    this.kernel = kernel;
    parameters = signature == null ? List.of() : signature.getParameters();
    kinds = new ParameterKind[parameters.size()];
    int[] known = new int[kinds.length];
    // A stream here would add milliseconds to every program's start.
    for (int index = 0; index < kinds.length; index++) {
      kinds[index] = ParameterKind.of(parameters.get(index));
      known[index] = parameters.get(index).size();
    }
    sizes = signature == null ? null : known;
  }

  void check(Arguments arguments) throws CudaException {
    if (sizes != null && arguments.passed != this) {
      compare(arguments, sizes);
      arguments.passed = this;
    }
  }

  private void compare(Arguments arguments, int[] sizes) throws CudaException {
    int given = arguments.count();
    for (int index = 0; index < Math.min(given, sizes.length); index++) {
      Kind kind = arguments.kind(index);
      if (kind != null && !fits(kind, arguments, index, sizes[index])) {
        throw unfit(index, "has " + sizes[index] + " bytes", describe(kind, arguments, index));
      }
      if (kind != null
          && isMistaken(kind, arguments.firstWord(index), kinds[index], sizes[index])) {
        String argument =
            kind == Kind.INTEGER
                ? "the integer " + arguments.firstWord(index)
                : "a " + kind.name().toLowerCase(Locale.ROOT);
        throw unfit(index, "is a " + parameters.get(index), argument);
      }
    }
    if (given > sizes.length && !warnedOfSurplus.get() && !warnedOfSurplus.getAndSet(true)) {
      Log.warn(
          kernel
              + " has "
              + sizes.length
              + " parameters and was given "
              + given
              + " arguments; the surplus is ignored",
          null);
    }
  }

  private CudaException unfit(int index, String parameter, String argument) {
    String cause = "parameter " + index + " " + parameter + ", and its argument is " + argument;
    return new CudaException(CudaError.InvalidValue, refusal(cause));
  }

  IllegalStateException closedBuffer(int index, CudaBuffer buffer) {
    return new IllegalStateException(refusal(Arguments.sayClosed(index, buffer)));
  }

  private String refusal(String cause) {
    return "cannot launch " + kernel + ": " + cause;
  }

  private static boolean fits(Kind kind, Arguments arguments, int index, int size) {
    long slot = arguments.firstWord(index);
    return switch (kind) {
      case NULL -> size <= Long.BYTES;
      // A bool, or an int used as a flag.
      case BOOLEAN -> size <= Integer.BYTES;
      case RECORD -> size == arguments.layout(index).size;
      case FLOAT -> size == Float.BYTES;
      case DOUBLE, BUFFER -> size == Long.BYTES;
      case OBJECT -> size == arguments.wordCount(index) * Long.BYTES;
      // The parameter may be signed or unsigned.
      case INTEGER ->
          size == Long.BYTES
              || (size < Long.BYTES && slot >= -(1L << (8 * size - 1)) && slot < 1L << (8 * size));
    };
  }

  /** Whether an argument of the right size would be nonsense to the kernel. */
  private static boolean isMistaken(Kind kind, long slot, ParameterKind parameter, int size) {
    if (parameter == ParameterKind.POINTER) {
      return kind == Kind.DOUBLE;
    }
    if (parameter != ParameterKind.FLOATING) {
      return false;
    }
    if (kind != Kind.INTEGER) {
      return kind == Kind.BUFFER || kind == Kind.BOOLEAN;
    }
    // OpenJ9 lets a program pass a number's bits. Smaller ones than these are subnormal or NaN.
    long leastNormal = size == Float.BYTES ? 1L << 23 : 1L << 52;
    return slot != 0 && slot > -leastNormal && slot < leastNormal;
  }

  private static String describe(Kind kind, Arguments arguments, int index) {
    long slot = arguments.firstWord(index);
    return switch (kind) {
      case NULL -> "null";
      case BOOLEAN -> "a boolean";
      case RECORD ->
          "a " + arguments.layout(index).name + ", which has " + arguments.layout(index).size;
      case FLOAT -> "the float " + Float.intBitsToFloat((int) slot) + ", which has 4";
      case DOUBLE -> "the double " + Double.longBitsToDouble(slot) + ", which has 8";
      case BUFFER -> "a buffer, whose address has 8";
      case OBJECT ->
          "a texture, surface or tensor map of " + arguments.wordCount(index) * Long.BYTES;
      case INTEGER -> slot + ", which does not fit";
    };
  }
}
