package com.ibm.cuda;

import com.ibm.cuda.internal.Allocation;

/** A {@code __device__} or {@code __constant__} variable of a {@link CudaModule}. */
public final class CudaGlobal {
  private final Allocation memory;
  private final long length;

  CudaGlobal(Allocation memory, long length) {
    this.memory = memory;
    this.length = length;
  }

  /**
   * Gives the variable's bytes, to read, to write or to pass to a kernel.
   *
   * @return a view that needs no closing, and is good until the module is unloaded
   */
  public CudaBuffer asBuffer() {
    return CudaBuffer.viewing(memory, length);
  }
}
