package com.ibm.cuda;

final class CudaFunction {
  private CudaFunction() {}

  static native int getAttribute(int device, long function, int attribute) throws CudaException;

  static native void launch(
      int device,
      long function,
      int gridDimX,
      int gridDimY,
      int gridDimZ,
      int blockDimX,
      int blockDimY,
      int blockDimZ,
      int sharedMemBytes,
      long stream,
      long[] parameterValues)
      throws CudaException;

  static native void setCacheConfig(int device, long function, int config) throws CudaException;

  static native void setSharedMemConfig(int device, long function, int config) throws CudaException;
}
