package com.ibm.cuda;

import com.ibm.cuda.texture.SurfaceObject;

/**
 * A surface reference of a {@link CudaModule}. Only PTX and code built before CUDA 12 have them;
 * newer kernels take a {@link SurfaceObject} as a parameter.
 */
public final class CudaSurface {
  private final CudaModule module;
  private final String name;

  CudaSurface(CudaModule module, String name) {
    this.module = module;
    this.name = name;
  }

  /**
   * Makes later launches reach the array of a surface object. The module keeps it until another is
   * bound here, so it may be closed at once.
   *
   * @param surface the surface
   * @throws CudaException if it is on another device
   * @throws IllegalStateException if it or the module is closed
   */
  public void bind(SurfaceObject surface) throws CudaException {
    module.bind(name, surface, CudaModule::bindSurface);
  }
}
