package com.ibm.cuda;

final class CudaStream {
  private CudaStream() {}

  static native long create(int device) throws CudaException;

  static native long createWithPriority(int device, int flags, int priority) throws CudaException;

  static native void destroy(int device, long stream) throws CudaException;

  static native int getFlags(int device, long stream) throws CudaException;

  static native int getPriority(int device, long stream) throws CudaException;

  static native int query(int device, long stream);

  static native void synchronize(int device, long stream) throws CudaException;

  static native void waitFor(int device, long stream, long event) throws CudaException;
}
