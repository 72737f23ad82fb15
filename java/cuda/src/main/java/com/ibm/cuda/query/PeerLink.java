package com.ibm.cuda.query;

import com.ibm.cuda.CudaDevice;
import com.ibm.cuda.CudaException;

/**
 * What one device can do to another's memory.
 *
 * @param performanceRank the link's speed among the machine's links; lower is faster
 * @param access whether it can be given access
 * @param nativeAtomics whether atomic operations work across the link
 * @param arrayAccess whether it can use the other's arrays
 */
public record PeerLink(
    int performanceRank, boolean access, boolean nativeAtomics, boolean arrayAccess) {
  // The values of CUdevice_P2PAttribute.
  private static final int PERFORMANCE_RANK = 1;
  private static final int ACCESS_SUPPORTED = 2;
  private static final int NATIVE_ATOMIC_SUPPORTED = 3;
  private static final int CUDA_ARRAY_ACCESS_SUPPORTED = 4;

  /**
   * Describes a link.
   *
   * @param device the device that would use the memory
   * @param peer the device that has it
   * @return the link
   * @throws CudaException if they are not two devices
   */
  public static PeerLink between(CudaDevice device, CudaDevice peer) throws CudaException {
    int from = device.getDeviceId();
    int to = peer.getDeviceId();
    return new PeerLink(
        NativeQueries.linkAttribute(from, to, PERFORMANCE_RANK),
        NativeQueries.linkAttribute(from, to, ACCESS_SUPPORTED) != 0,
        NativeQueries.linkAttribute(from, to, NATIVE_ATOMIC_SUPPORTED) != 0,
        NativeQueries.linkAttribute(from, to, CUDA_ARRAY_ACCESS_SUPPORTED) != 0);
  }
}
