package com.ibm.cuda;

final class CudaJitOptions {
  private CudaJitOptions() {}

  static native long create(int[] keyValuePairs) throws CudaException;

  static native void destroy(long options);

  static native String getErrorLogBuffer(long options);

  static native String getInfoLogBuffer(long options);

  static native int getThreadsPerBlock(long options);

  static native float getWallTime(long options);
}
