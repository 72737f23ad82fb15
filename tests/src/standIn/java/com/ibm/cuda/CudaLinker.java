package com.ibm.cuda;

final class CudaLinker {
  private CudaLinker() {}

  static native void add(
      int device, long linker, int inputType, byte[] data, String name, long options)
      throws CudaException;

  static native byte[] complete(int device, long linker) throws CudaException;

  static native long create(int device, long options) throws CudaException;

  static native void destroy(int device, long linker) throws CudaException;
}
