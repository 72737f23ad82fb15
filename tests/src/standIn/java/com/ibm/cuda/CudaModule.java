package com.ibm.cuda;

final class CudaModule {
  private CudaModule() {}

  static native long getFunction(int device, long module, String name) throws CudaException;

  static native long getGlobal(int device, long module, String name) throws CudaException;

  static native long getSurface(int device, long module, String name) throws CudaException;

  static native long getTexture(int device, long module, String name) throws CudaException;

  static native long load(int device, byte[] image, long options) throws CudaException;

  static native void unload(int device, long module) throws CudaException;
}
