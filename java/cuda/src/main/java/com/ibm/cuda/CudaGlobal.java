package com.ibm.cuda;

/** A {@code __device__} or {@code __constant__} variable of a {@link CudaModule}. */
public final class CudaGlobal {
  final long address;

  CudaGlobal(long address) {
    this.address = address;
  }
}
