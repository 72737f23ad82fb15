package com.ibm.cuda;

import org.jspecify.annotations.Nullable;

/**
 * The shape of a launch, and the stream it goes to. The sizes are checked by the launch, not here.
 */
public final class CudaGrid {
  /** The width of a block, in threads. */
  public final int blockDimX;

  /** The height of a block, in threads. */
  public final int blockDimY;

  /** The depth of a block, in threads. */
  public final int blockDimZ;

  /** The width of the grid, in blocks. */
  public final int gridDimX;

  /** The height of the grid, in blocks. */
  public final int gridDimY;

  /** The depth of the grid, in blocks. */
  public final int gridDimZ;

  /** The bytes of dynamic shared memory for each block. */
  public final int sharedMemBytes;

  /** The stream, or null for the default stream. */
  public final @Nullable CudaStream stream;

  /**
   * Describes a launch in the default stream.
   *
   * @param gridDim the size of the grid, in blocks
   * @param blockDim the size of a block, in threads
   */
  public CudaGrid(Dim3 gridDim, Dim3 blockDim) {
    this(gridDim, blockDim, 0, null);
  }

  /**
   * Describes a launch in a given stream.
   *
   * @param gridDim the size of the grid, in blocks
   * @param blockDim the size of a block, in threads
   * @param stream the stream, or null for the default stream
   */
  public CudaGrid(Dim3 gridDim, Dim3 blockDim, @Nullable CudaStream stream) {
    this(gridDim, blockDim, 0, stream);
  }

  /**
   * Describes a launch with dynamic shared memory in the default stream.
   *
   * @param gridDim the size of the grid, in blocks
   * @param blockDim the size of a block, in threads
   * @param sharedMemBytes the bytes of dynamic shared memory for each block
   */
  public CudaGrid(Dim3 gridDim, Dim3 blockDim, int sharedMemBytes) {
    this(gridDim, blockDim, sharedMemBytes, null);
  }

  /**
   * Describes a launch with dynamic shared memory in a given stream.
   *
   * @param gridDim the size of the grid, in blocks
   * @param blockDim the size of a block, in threads
   * @param sharedMemBytes the bytes of dynamic shared memory for each block
   * @param stream the stream, or null for the default stream
   */
  public CudaGrid(Dim3 gridDim, Dim3 blockDim, int sharedMemBytes, @Nullable CudaStream stream) {
    this.gridDimX = gridDim.x;
    this.gridDimY = gridDim.y;
    this.gridDimZ = gridDim.z;
    this.blockDimX = blockDim.x;
    this.blockDimY = blockDim.y;
    this.blockDimZ = blockDim.z;
    this.sharedMemBytes = sharedMemBytes;
    this.stream = stream;
  }

  /**
   * Describes a one-dimensional launch in the default stream.
   *
   * @param gridDim the size of the grid, in blocks
   * @param blockDim the size of a block, in threads
   */
  public CudaGrid(int gridDim, int blockDim) {
    this(gridDim, blockDim, 0, null);
  }

  /**
   * Describes a one-dimensional launch in a given stream.
   *
   * @param gridDim the size of the grid, in blocks
   * @param blockDim the size of a block, in threads
   * @param stream the stream, or null for the default stream
   */
  public CudaGrid(int gridDim, int blockDim, @Nullable CudaStream stream) {
    this(gridDim, blockDim, 0, stream);
  }

  /**
   * Describes a one-dimensional launch with dynamic shared memory in the default stream.
   *
   * @param gridDim the size of the grid, in blocks
   * @param blockDim the size of a block, in threads
   * @param sharedMemBytes the bytes of dynamic shared memory for each block
   */
  public CudaGrid(int gridDim, int blockDim, int sharedMemBytes) {
    this(gridDim, blockDim, sharedMemBytes, null);
  }

  /**
   * Describes a one-dimensional launch with dynamic shared memory in a given stream.
   *
   * @param gridDim the size of the grid, in blocks
   * @param blockDim the size of a block, in threads
   * @param sharedMemBytes the bytes of dynamic shared memory for each block
   * @param stream the stream, or null for the default stream
   */
  public CudaGrid(int gridDim, int blockDim, int sharedMemBytes, @Nullable CudaStream stream) {
    this(new Dim3(gridDim), new Dim3(blockDim), sharedMemBytes, stream);
  }

  /**
   * Describes the same launch in another stream.
   *
   * @param stream the stream, or null for the default stream
   * @return a new grid
   */
  public CudaGrid withStream(@Nullable CudaStream stream) {
    return new CudaGrid(
        new Dim3(gridDimX, gridDimY, gridDimZ),
        new Dim3(blockDimX, blockDimY, blockDimZ),
        sharedMemBytes,
        stream);
  }
}
