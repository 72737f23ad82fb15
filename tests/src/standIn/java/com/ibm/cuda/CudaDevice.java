package com.ibm.cuda;

final class CudaDevice {
  private CudaDevice() {}

  static native void addCallback(int device, long stream, Runnable callback) throws CudaException;

  static native boolean canAccessPeer(int device, int peer) throws CudaException;

  static native void disablePeerAccess(int device, int peer) throws CudaException;

  static native void enablePeerAccess(int device, int peer) throws CudaException;

  static native int getAttribute(int device, int attribute) throws CudaException;

  static native int getCacheConfig(int device) throws CudaException;

  static native long getFreeMemory(int device) throws CudaException;

  static native int getGreatestStreamPriority(int device) throws CudaException;

  static native int getLeastStreamPriority(int device) throws CudaException;

  static native long getLimit(int device, int limit) throws CudaException;

  static native String getName(int device) throws CudaException;

  static native int getSharedMemConfig(int device) throws CudaException;

  static native long getTotalMemory(int device) throws CudaException;

  static native void setCacheConfig(int device, int config) throws CudaException;

  static native void setLimit(int device, int limit, long value) throws CudaException;

  static native void setSharedMemConfig(int device, int config) throws CudaException;

  static native void synchronize(int device) throws CudaException;
}
