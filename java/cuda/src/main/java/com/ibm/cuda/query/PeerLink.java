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
  /**
   * Describes a link.
   *
   * @param device the device that would use the memory
   * @param peer the device that has it
   * @return the link
   * @throws CudaException if they are not two devices
   */
  public static PeerLink between(CudaDevice device, CudaDevice peer) throws CudaException {
    // The components are in the order of CUdevice_P2PAttribute, which starts at 1.
    int[] values = new int[4];
    for (int i = 0; i < values.length; i++) {
      values[i] = NativeQueries.linkAttribute(device.getDeviceId(), peer.getDeviceId(), i + 1);
    }
    return new PeerLink(values[0], values[1] != 0, values[2] != 0, values[3] != 0);
  }
}
