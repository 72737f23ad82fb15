package com.ibm.cuda.vmm;

import com.ibm.cuda.CudaException;
import com.ibm.cuda.internal.Allocation;
import com.ibm.cuda.internal.NativeHandle;

/** What the classes that map memory have in common. */
final class Mappings {
  private Mappings() {}

  /** Takes ownership of a native mapping. */
  static Allocation own(int deviceId, long mapping) throws CudaException {
    NativeHandle handle = new NativeHandle("buffer", deviceId, mapping, NativeVmm::unmap);
    return Allocation.onDevice(deviceId, NativeVmm.mappingAddress(mapping), handle);
  }

  static void append(Allocation mapping, PhysicalMemory piece, int... peerIds)
      throws CudaException {
    try (NativeHandle.Use target = mapping.handle().use();
        NativeHandle.Use memory = piece.handle.use()) {
      NativeVmm.append(target.value(), memory.value(), peerIds);
    }
  }

  static long checkSize(long byteCount, long granularity) {
    if (byteCount <= 0 || byteCount % granularity != 0) {
      throw new IllegalArgumentException(
          "a size must be a positive multiple of " + granularity + ", but is " + byteCount);
    }
    return byteCount;
  }
}
