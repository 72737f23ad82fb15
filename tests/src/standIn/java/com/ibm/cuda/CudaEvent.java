package com.ibm.cuda;

final class CudaEvent {
  private CudaEvent() {}

  static native long create(int device, int flags) throws CudaException;

  static native void destroy(int device, long event) throws CudaException;

  static native float elapsedTimeSince(long later, long earlier) throws CudaException;

  static native int query(long event);

  static native void record(int device, long stream, long event) throws CudaException;

  static native void synchronize(long event) throws CudaException;
}
