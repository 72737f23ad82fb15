package com.ibm.cuda.profiling;

/** The memory that this process holds through cuda4j, on all devices. See {@link CudaMemory}. */
public interface CudaMemoryMXBean {
  /**
   * {@return the device memory that the program has allocated: ordinary, pooled, managed and
   * virtual, and arrays}
   */
  long getLiveBytes();

  /** {@return the device memory that pools have taken, whether or not it is in a buffer} */
  long getPooledBytes();

  /** {@return the page-locked host memory, with what cuda4j keeps for its own copies} */
  long getPinnedBytes();

  /** {@return the number of buffers, streams, modules and other objects that are open} */
  int getResourceCount();

  /** {@return how many of those have been collected, and so can never be closed} */
  int getLeakCount();
}
