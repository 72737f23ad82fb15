package com.ibm.cuda.query;

import com.ibm.cuda.CudaDevice;
import com.ibm.cuda.CudaException;
import java.util.Optional;

/**
 * The identity by which Windows and Direct3D know a device.
 *
 * @param value the adapter's LUID, with its low part in the low bits
 * @param nodeMask which of the adapter's nodes the device is
 */
public record Luid(long value, int nodeMask) {
  /**
   * Identifies a device.
   *
   * @param device the device
   * @return its identity, or nothing where the system gives it none, as Linux does not
   * @throws CudaException if there is no such device
   */
  public static Optional<Luid> of(CudaDevice device) throws CudaException {
    long[] parts = new long[2];
    return NativeQueries.luid(device.getDeviceId(), parts)
        ? Optional.of(new Luid(parts[0], (int) parts[1]))
        : Optional.empty();
  }
}
