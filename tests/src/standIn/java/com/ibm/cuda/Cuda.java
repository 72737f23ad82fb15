package com.ibm.cuda;

import java.lang.reflect.Method;
import java.nio.ByteBuffer;

final class Cuda {
  private Cuda() {}

  static native long allocatePinnedBuffer(long bytes) throws CudaException;

  static native int getDeviceCount() throws CudaException;

  static native int getDriverVersion() throws CudaException;

  static native String getErrorMessage(int code);

  static native int getRuntimeVersion() throws CudaException;

  static native int initialize(Class<?> exceptionClass, Method runMethod);

  static native ByteBuffer wrapDirectBuffer(long address, long capacity) throws CudaException;

  static final class Cleaner {
    private Cleaner() {}

    static native void releasePinnedBuffer(long address) throws CudaException;
  }
}
