package com.ibm.cuda.query;

import com.ibm.cuda.CudaException;

/** This package's native methods. */
final class NativeQueries {
  private NativeQueries() {}

  static native boolean luid(int deviceId, long[] valueAndNodeMask) throws CudaException;

  static native int linkAttribute(int deviceId, int peerId, int attribute) throws CudaException;

  /**
   * Gives the device, the base and the size, then whether the memory is the host's, managed,
   * pooled, write-combined, and copied synchronously.
   */
  static native boolean pointer(int deviceId, long address, long[] facts) throws CudaException;

  /** Gives read-mostly, the preferred place, the last prefetch's, then those that access it. */
  static native int[] managed(int deviceId, long address, long bytes) throws CudaException;
}
