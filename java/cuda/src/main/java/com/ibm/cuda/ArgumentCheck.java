package com.ibm.cuda;

import com.ibm.cuda.Arguments.Kind;
import com.ibm.cuda.internal.Log;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/**
 * Compares the types of a launch's arguments with the sizes of the kernel's parameters, which are
 * all that the driver knows of them. The native library refuses too few arguments.
 */
final class ArgumentCheck {
  private final String kernel;
  private final int @Nullable [] sizes;
  private final AtomicBoolean warnedOfSurplus = new AtomicBoolean();

  /** The layout has each parameter's offset and size in turn. */
  ArgumentCheck(String kernel, int @Nullable [] layout) {
    this.kernel = kernel;
    this.sizes = layout == null ? null : sizesIn(layout);
  }

  /** A stream here would add milliseconds to every program's start. */
  private static int[] sizesIn(int[] layout) {
    int[] sizes = new int[layout.length / 2];
    for (int index = 0; index < sizes.length; index++) {
      sizes[index] = layout[2 * index + 1];
    }
    return sizes;
  }

  void check(Arguments arguments) throws CudaException {
    if (sizes == null) {
      return;
    }
    int given = arguments.count();
    for (int index = 0; index < Math.min(given, sizes.length); index++) {
      Kind kind = arguments.kind(index);
      if (kind != null && !fits(kind, arguments, index, sizes[index])) {
        String cause =
            "parameter "
                + index
                + " has "
                + sizes[index]
                + " bytes, and its argument is "
                + describe(kind, arguments, index);
        throw new CudaException(CudaError.InvalidValue, 0, false, refusal(cause));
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
