package com.ibm.cuda;

/** A texture reference of a {@link CudaModule}. */
public final class CudaTexture {
  final long handle;

  CudaTexture(long handle) {
    this.handle = handle;
  }
}
