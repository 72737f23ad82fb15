package com.ibm.cuda.tensor;

import com.ibm.cuda.CudaException;

/** The native methods of tensor maps. Every list is padded to the highest rank. */
final class NativeTensorMaps {
  private NativeTensorMaps() {}

  static native void tiled(
      int deviceId, long address, long[] sizes, int[] settings, int[] tile, long[] map)
      throws CudaException;

  static native void im2col(
      int deviceId,
      long address,
      long[] sizes,
      int[] settings,
      int[] lower,
      int[] upper,
      int channels,
      int pixels,
      long[] map)
      throws CudaException;

  static native void retarget(int deviceId, long address, long[] map) throws CudaException;
}
