package com.ibm.cuda;

/** A surface reference of a {@link CudaModule}. */
public final class CudaSurface {
  final long handle;

  CudaSurface(long handle) {
    this.handle = handle;
  }
}
