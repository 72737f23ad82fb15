package com.ibm.cuda.vmm;

import com.ibm.cuda.CudaException;

/** This package's native methods. */
final class NativeVmm {
  private NativeVmm() {}

  static native long granularity(int deviceId, int options) throws CudaException;

  static native long create(int deviceId, long bytes, int options) throws CudaException;

  static native long behind(int deviceId, long address) throws CudaException;

  static native long fromDescriptor(int deviceId, long descriptor, long bytes) throws CudaException;

  static native int toDescriptor(long memory) throws CudaException;

  static native long length(long memory) throws CudaException;

  static native int options(long memory) throws CudaException;

  static native void release(int deviceId, long memory) throws CudaException;

  static native long reserve(int deviceId, long bytes) throws CudaException;

  static native long rangeAddress(long range) throws CudaException;

  static native int getAccess(long range, long offset, int userId) throws CudaException;

  static native void setAccess(long range, long offset, long bytes, int userId, int flags)
      throws CudaException;

  static native void free(int deviceId, long range) throws CudaException;

  static native long startMapping(long range, long offset) throws CudaException;

  static native void append(long mapping, long memory, int[] peerIds) throws CudaException;

  static native long mappingAddress(long mapping) throws CudaException;

  static native void unmap(int deviceId, long mapping) throws CudaException;

  static native long multicastGranularity(int deviceId, int devices) throws CudaException;

  static native long multicast(long[] replicas) throws CudaException;
}
