package com.ibm.cuda;

import com.ibm.cuda.internal.CppNames;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** A kernel's name and parameters. */
public final class KernelSignature {
  /**
   * One of a kernel's parameters.
   *
   * @param offset where it lies among the parameters, in bytes
   * @param size its size in bytes
   * @param type its C++ type, such as {@code float const*}; an {@code extern "C"} kernel tells none
   */
  public record Parameter(int offset, int size, Optional<String> type) {
    /** {@return the type, or else the size} */
    @Override
    public String toString() {
      return type.orElse(size + (size == 1 ? " byte" : " bytes"));
    }
  }

  private final String symbol;
  private final String name;
  private final List<Parameter> parameters;

  /** The layout has each parameter's offset and size in turn. */
  private KernelSignature(String symbol, int[] layout) {
    this.symbol = symbol;
    name = CppNames.sourceName(symbol);
    List<String> types = parameterTypes(CppNames.signature(symbol));
    int count = layout.length / 2;
    List<Parameter> found = new ArrayList<>();
    for (int index = 0; index < count; index++) {
      Optional<String> type =
          types.size() == count ? Optional.of(types.get(index)) : Optional.empty();
      found.add(new Parameter(layout[2 * index], layout[2 * index + 1], type));
    }
    parameters = List.copyOf(found);
  }

  /** The layout is null if the driver cannot tell. */
  static KernelSignature of(String symbol, int @Nullable [] layout) throws CudaException {
    if (layout == null) {
      throw new CudaException(
          CudaError.NotSupported,
          "cannot read the signature of " + symbol + ": that needs a driver of CUDA 12.4 or later");
    }
    return new KernelSignature(symbol, layout);
  }

  /** Reads the list that ends a demangled signature, from its end. */
  private static List<String> parameterTypes(String signature) {
    List<String> types = new ArrayList<>();
    int depth = 0;
    int end = signature.length() - 1;
    for (int at = end; at >= 0 && signature.endsWith(")"); at--) {
      char next = signature.charAt(at);
      depth += ")>]".indexOf(next) >= 0 ? 1 : "(<[".indexOf(next) >= 0 ? -1 : 0;
      if (depth == 0 || (depth == 1 && next == ',')) {
        types.add(0, signature.substring(at + 1, end).strip());
        end = at;
      }
      if (depth == 0) {
        break;
      }
    }
    return types;
  }

  /** {@return the name in the source, such as {@code ns::scale<float>}} */
  public String getName() {
    return name;
  }

  /** {@return the name in the compiled code, which C++ mangles} */
  public String getSymbol() {
    return symbol;
  }

  /** {@return the parameters, in order} */
  public List<Parameter> getParameters() {
    return parameters;
  }

  /** {@return such as {@code scale(float*, int)}, or {@code scale(8 bytes, 4 bytes)}} */
  @Override
  public String toString() {
    return parameters.stream()
        .map(Parameter::toString)
        .collect(Collectors.joining(", ", name + "(", ")"));
  }
}
