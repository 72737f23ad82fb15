package com.ibm.cuda;

import java.nio.Buffer;
import java.nio.ByteBuffer;

final class CudaBuffer {
  private CudaBuffer() {}

  static native long allocate(int device, long bytes) throws CudaException;

  static native ByteBuffer allocateDirectBuffer(long capacity) throws CudaException;

  static native void copyFromDevice(
      int device, long address, int sourceDeviceId, long sourceAddress, long bytes)
      throws CudaException;

  static native void copyFromHostByte(int device, long address, byte[] array, int from, int to)
      throws CudaException;

  static native void copyFromHostChar(int device, long address, char[] array, int from, int to)
      throws CudaException;

  static native void copyFromHostDirect(int device, long address, Buffer source, long from, long to)
      throws CudaException;

  static native void copyFromHostDouble(int device, long address, double[] array, int from, int to)
      throws CudaException;

  static native void copyFromHostFloat(int device, long address, float[] array, int from, int to)
      throws CudaException;

  static native void copyFromHostInt(int device, long address, int[] array, int from, int to)
      throws CudaException;

  static native void copyFromHostLong(int device, long address, long[] array, int from, int to)
      throws CudaException;

  static native void copyFromHostShort(int device, long address, short[] array, int from, int to)
      throws CudaException;

  static native void copyToHostByte(int device, long address, byte[] array, int from, int to)
      throws CudaException;

  static native void copyToHostChar(int device, long address, char[] array, int from, int to)
      throws CudaException;

  static native void copyToHostDirect(int device, long address, Buffer target, long from, long to)
      throws CudaException;

  static native void copyToHostDouble(int device, long address, double[] array, int from, int to)
      throws CudaException;

  static native void copyToHostFloat(int device, long address, float[] array, int from, int to)
      throws CudaException;

  static native void copyToHostInt(int device, long address, int[] array, int from, int to)
      throws CudaException;

  static native void copyToHostLong(int device, long address, long[] array, int from, int to)
      throws CudaException;

  static native void copyToHostShort(int device, long address, short[] array, int from, int to)
      throws CudaException;

  static native void fill(int device, long address, int elementSize, int value, long count)
      throws CudaException;

  static native void freeDirectBuffer(Buffer buffer) throws CudaException;

  static native void release(int device, long address) throws CudaException;
}
