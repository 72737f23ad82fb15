package com.ibm.cuda.query;

import com.ibm.cuda.CudaBuffer.Kind;
import com.ibm.cuda.CudaDevice;
import com.ibm.cuda.CudaException;
import java.util.Optional;

/**
 * The allocation that an address is in, whichever library made it. With this, an address from
 * elsewhere can be checked before {@link com.ibm.cuda.CudaBuffer#unsafeWrap}.
 *
 * @param kind where the memory is
 * @param device the device that it was made for
 * @param address where the allocation starts; of virtual memory, where the mapped piece does
 * @param length its size in bytes
 * @param pooled whether it is from a memory pool
 * @param writeCombined whether it is pinned memory that the host should write but not read
 * @param synchronousCopies what {@link com.ibm.cuda.sharing.GpuDirect#setSynchronousCopies} set
 */
public record PointerInfo(
    Kind kind,
    CudaDevice device,
    long address,
    long length,
    boolean pooled,
    boolean writeCombined,
    boolean synchronousCopies) {
  /**
   * Looks an address up, without touching it.
   *
   * @param device the device that would use the address
   * @param address any number
   * @return its allocation, or nothing if the driver knows of none there
   * @throws CudaException if the device cannot be used
   */
  public static Optional<PointerInfo> at(CudaDevice device, long address) throws CudaException {
    long[] facts = new long[8];
    if (!NativeQueries.pointer(device.getDeviceId(), address, facts)) {
      return Optional.empty();
    }
    Kind kind = facts[4] != 0 ? Kind.MANAGED : facts[3] != 0 ? Kind.PINNED : Kind.DEVICE;
    CudaDevice owner = new CudaDevice((int) facts[0]);
    return Optional.of(
        new PointerInfo(
            kind, owner, facts[1], facts[2], facts[5] != 0, facts[6] != 0, facts[7] != 0));
  }
}
