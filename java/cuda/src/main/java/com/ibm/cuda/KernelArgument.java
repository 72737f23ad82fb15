package com.ibm.cuda;

import com.ibm.cuda.tensor.TensorMap;
import com.ibm.cuda.texture.SurfaceObject;
import com.ibm.cuda.texture.TextureObject;

/**
 * Something other than a buffer through which a kernel reaches memory. It is passed wherever a
 * buffer can be, in a record too, and launches and graphs keep it and its memory alive likewise.
 */
public abstract sealed class KernelArgument permits SurfaceObject, TensorMap, TextureObject {
  final CudaBuffer lifetime;
  final long[] words;

  /**
   * For the subclasses.
   *
   * @param lifetime what a launch holds for as long as it needs the value
   * @param words the value that the kernel receives
   */
  protected KernelArgument(CudaBuffer lifetime, long... words) {
    this.lifetime = lifetime;
    this.words = words.clone();
  }

  /** {@return the device whose kernels can use it} */
  public final CudaDevice getDevice() {
    return lifetime.getDevice();
  }
}
