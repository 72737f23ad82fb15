package com.ibm.cuda.texture;

import com.ibm.cuda.CudaException;
import org.jspecify.annotations.Nullable;

/** The native methods of textures and surfaces. */
final class NativeTextures {
  private NativeTextures() {}

  static native long ofArray(
      int deviceId, long array, int part, int[] sampler, int @Nullable [] view)
      throws CudaException;

  /** A height of 0 asks for a texture that is read by index, whose pitch is its size. */
  static native long ofMemory(
      int deviceId,
      long address,
      int format,
      int channels,
      long width,
      long height,
      long pitch,
      int[] sampler)
      throws CudaException;

  static native long textureValue(long texture) throws CudaException;

  static native void destroyTexture(int deviceId, long texture) throws CudaException;

  static native long widestLinear(int deviceId, int format, int channels) throws CudaException;

  static native long createSurface(long array, int part) throws CudaException;

  static native long surfaceValue(long surface) throws CudaException;

  static native void destroySurface(int deviceId, long surface) throws CudaException;
}
