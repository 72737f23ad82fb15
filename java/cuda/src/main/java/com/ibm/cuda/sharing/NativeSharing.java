package com.ibm.cuda.sharing;

import com.ibm.cuda.CudaException;

/** This package's native methods. */
final class NativeSharing {
  private NativeSharing() {}

  static native long offerBuffer(String ticket, int deviceId, long address, long bytes)
      throws CudaException;

  static native long offerEvent(String ticket, long event) throws CudaException;

  static native long offerPhysicalMemory(String ticket, long memory) throws CudaException;

  /** Returns when the offer has been withdrawn and its importers are done. */
  static native void serve(long offer) throws CudaException;

  static native void withdraw(long offer) throws CudaException;

  static native void releaseOffer(int deviceId, long offer) throws CudaException;

  static native long claimBuffer(String ticket, int deviceId, long[] addressAndBytes)
      throws CudaException;

  static native void releaseImportedBuffer(int deviceId, long buffer) throws CudaException;

  static native long claimEvent(String ticket, int deviceId) throws CudaException;

  static native int claimPhysicalMemory(String ticket, long[] bytes) throws CudaException;

  static native long importMemory(int deviceId, long descriptor, long bytes, boolean dedicated)
      throws CudaException;

  static native void releaseMemory(int deviceId, long memory) throws CudaException;

  static native long mapMemory(long memory, long offset, long bytes, long[] address)
      throws CudaException;

  static native void unmapMemory(int deviceId, long buffer) throws CudaException;

  static native long importSemaphore(int deviceId, long descriptor, boolean timeline)
      throws CudaException;

  static native void releaseSemaphore(int deviceId, long semaphore) throws CudaException;

  static native void signalSemaphore(int deviceId, long stream, long semaphore, long value)
      throws CudaException;

  static native void awaitSemaphore(int deviceId, long stream, long semaphore, long value)
      throws CudaException;

  static native int exportDmaBuf(int deviceId, long address, long bytes) throws CudaException;

  static native void setSynchronousCopies(int deviceId, long address, boolean synchronous)
      throws CudaException;

  static native void flushRemoteWrites(int deviceId, boolean forAllDevices) throws CudaException;
}
