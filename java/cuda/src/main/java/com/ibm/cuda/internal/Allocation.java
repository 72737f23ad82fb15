package com.ibm.cuda.internal;

import com.ibm.cuda.CudaBuffer;
import com.ibm.cuda.CudaException;
import org.jspecify.annotations.Nullable;

/**
 * The memory behind a buffer and its views.
 *
 * @param deviceId the device that it was made for
 * @param kind where it lives
 * @param address where devices see it
 * @param hostAddress where the host sees it, or 0 if the host cannot
 * @param handle what keeps it alive
 * @param tracker null if releasing the handle waits for the whole device, as most do
 */
public record Allocation(
    int deviceId,
    CudaBuffer.Kind kind,
    long address,
    long hostAddress,
    NativeHandle handle,
    @Nullable Tracker tracker) {
  /** Follows the uses of memory whose life is ordered by a stream or a graph. */
  public interface Tracker {
    /**
     * Precedes both other methods, and may refuse the stream.
     *
     * @param stream where work is about to be queued or captured
     */
    default void checkStream(StreamState stream) {}

    /**
     * Precedes work on the memory.
     *
     * @param stream where the work is about to be queued
     * @throws CudaException if the stream cannot be ordered after the allocation
     */
    void usedIn(StreamState stream) throws CudaException;

    /**
     * Precedes the capture of work on the memory.
     *
     * @param capture the capture
     * @param handle the allocation's handle
     */
    void capturedBy(Capture capture, NativeHandle handle);
  }

  /**
   * Describes ordinary device memory.
   *
   * @param deviceId its device
   * @param address its address
   * @param handle what keeps it alive
   * @return the allocation
   */
  public static Allocation onDevice(int deviceId, long address, NativeHandle handle) {
    return new Allocation(deviceId, CudaBuffer.Kind.DEVICE, address, 0, handle, null);
  }

  /** {@return what the memory counts as in totals} */
  public Ledger.Memory memory() {
    if (kind == CudaBuffer.Kind.DEVICE) {
      return tracker == null ? Ledger.Memory.DEVICE : Ledger.Memory.POOLED;
    }
    return kind == CudaBuffer.Kind.MANAGED ? Ledger.Memory.MANAGED : Ledger.Memory.PINNED;
  }
}
