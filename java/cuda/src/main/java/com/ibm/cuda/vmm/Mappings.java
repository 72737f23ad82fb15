package com.ibm.cuda.vmm;

import com.ibm.cuda.CudaException;
import com.ibm.cuda.internal.Allocation;
import com.ibm.cuda.internal.NativeHandle;
import java.util.ArrayList;
import java.util.List;

/** What the classes that map memory have in common. */
final class Mappings {
  /** Gets the native handles of the pieces. */
  interface Maker {
    Allocation make(long[] pieces) throws CudaException;
  }

  private Mappings() {}

  /**
   * Takes ownership of a native mapping. The pieces, which the caller is using, stay in the totals
   * of memory until it ends, even if they are closed.
   */
  static Allocation own(int deviceId, long mapping, List<PhysicalMemory> pieces)
      throws CudaException {
    long address = NativeVmm.mappingAddress(mapping);
    NativeHandle.Release unmap =
        (device, value) -> {
          try {
            NativeVmm.unmap(device, value);
          } finally {
            pieces.forEach(piece -> piece.handle.leave());
          }
        };
    var handle = new NativeHandle("buffer", deviceId, mapping, unmap);
    pieces.forEach(piece -> piece.handle.retain());
    return Allocation.onDevice(deviceId, address, handle);
  }

  /** Makes a mapping while none of the pieces can be released. */
  static Allocation using(List<PhysicalMemory> pieces, Maker maker) throws CudaException {
    List<NativeHandle.Use> uses = new ArrayList<>();
    try {
      pieces.forEach(piece -> uses.add(piece.handle.use()));
      return maker.make(uses.stream().mapToLong(NativeHandle.Use::value).toArray());
    } finally {
      uses.forEach(NativeHandle.Use::close);
    }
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
