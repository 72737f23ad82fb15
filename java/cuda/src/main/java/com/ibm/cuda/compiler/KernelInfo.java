package com.ibm.cuda.compiler;

import java.util.List;
import java.util.OptionalInt;
import java.util.stream.IntStream;

/** What compiled code says of one of its kernels. */
public final class KernelInfo {
  /**
   * The place of one parameter among a kernel's arguments.
   *
   * @param offset its offset in bytes
   * @param size its size in bytes
   */
  public record Parameter(int offset, int size) {}

  private final String symbol;
  private final String name;
  private final String signature;
  private final List<Parameter> parameters;
  private final int registers;
  private final int sharedBytes;

  /** {@code layout} holds each parameter's offset, then its size. Unknown figures are negative. */
  KernelInfo(
      String symbol, String name, String signature, int[] layout, int registers, int sharedBytes) {
    this.symbol = symbol;
    this.name = name;
    this.signature = signature;
    this.parameters =
        IntStream.range(0, layout.length / 2)
            .mapToObj(i -> new Parameter(layout[2 * i], layout[2 * i + 1]))
            .toList();
    this.registers = registers;
    this.sharedBytes = sharedBytes;
  }

  /**
   * Returns the name that the kernel's author wrote.
   *
   * @return such as {@code ns::reduce<float, 256>}
   */
  public String getName() {
    return name;
  }

  /**
   * Returns the kernel's name in compiled code.
   *
   * @return the symbol, which is mangled unless the kernel is {@code extern "C"}
   */
  public String getSymbol() {
    return symbol;
  }

  /**
   * Returns the name with the parameters' types, which an {@code extern "C"} kernel does not
   * record.
   *
   * @return such as {@code ns::scale(float*, int)}, or just the name
   */
  public String getSignature() {
    return signature;
  }

  /**
   * Returns the layout of the parameters.
   *
   * @return the parameters in order
   */
  public List<Parameter> getParameters() {
    return parameters;
  }

  /**
   * Returns how many registers each thread uses.
   *
   * @return the count, which PTX does not have until it is linked into a cubin
   */
  public OptionalInt getRegisters() {
    return registers < 0 ? OptionalInt.empty() : OptionalInt.of(registers);
  }

  /**
   * Returns how much static shared memory each block uses.
   *
   * @return the bytes, which PTX does not have until it is linked into a cubin
   */
  public OptionalInt getSharedBytes() {
    return sharedBytes < 0 ? OptionalInt.empty() : OptionalInt.of(sharedBytes);
  }

  @Override
  public String toString() {
    return signature;
  }
}
