package com.ibm.cuda;

import com.ibm.cuda.CudaBuffer.Kind;
import com.ibm.cuda.internal.Allocation;
import com.ibm.cuda.internal.NativeHandle;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.ReadOnlyBufferException;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** Makes each kind of memory that a {@link CudaBuffer} can have. */
final class NativeMemory {
  private static final String NOUN = "buffer";
  private static final NativeHandle.Release NOTHING = (deviceId, address) -> {};

  /**
   * Held here, and not by the buffer, so that dropping that unclosed does not free memory under the
   * device.
   */
  private static final Map<Long, ArenaHold> OWNERS = new ConcurrentHashMap<>();

  private NativeMemory() {}

  /** Takes ownership of device memory. An empty allocation has the address 0. */
  static Allocation device(int deviceId, long address) {
    return address == 0
        ? foreign(deviceId, 0)
        : Allocation.onDevice(
            deviceId, address, new NativeHandle(NOUN, deviceId, address, CudaBuffer::release));
  }

  static Allocation foreign(int deviceId, long address) {
    return Allocation.onDevice(
        deviceId, address, new NativeHandle(NOUN, deviceId, address, NOTHING).unlisted());
  }

  static Allocation pinned(int deviceId, long bytes) throws CudaException {
    long address = allocatePinned(deviceId, bytes);
    NativeHandle handle = new NativeHandle(NOUN, deviceId, address, NativeMemory::releasePinned);
    return new Allocation(deviceId, Kind.PINNED, address, address, handle, null);
  }

  static Allocation managed(int deviceId, long bytes) throws CudaException {
    boolean shared = hostSharesManaged(deviceId);
    long address = allocateManaged(deviceId, bytes);
    NativeHandle handle = new NativeHandle(NOUN, deviceId, address, CudaBuffer::release);
    return new Allocation(deviceId, Kind.MANAGED, address, shared ? address : 0, handle, null);
  }

  /** Pins memory from the first byte of {@code start}, whose owner owns all of it. */
  static Allocation registered(int deviceId, ByteBuffer start, long bytes) throws CudaException {
    if (!start.isDirect() || bytes == 0) {
      throw new IllegalArgumentException(
          "only direct memory with bytes remaining can be registered");
    }
    if (start.isReadOnly()) {
      throw new ReadOnlyBufferException();
    }
    long hostAddress = addressOf(start);
    ArenaHold owner = new ArenaHold(start);
    long registration;
    try {
      registration = unsafeRegister(deviceId, hostAddress, bytes);
    } catch (Throwable failure) {
      owner.close();
      throw failure;
    }
    OWNERS.put(registration, owner);
    NativeHandle handle =
        new NativeHandle(NOUN, deviceId, registration, NativeMemory::unregisterAndForget);
    try {
      return new Allocation(
          deviceId, Kind.PINNED, registeredAddress(registration), hostAddress, handle, null);
    } catch (Throwable failure) {
      handle.close();
      throw failure;
    }
  }

  private static void unregisterAndForget(int deviceId, long registration) throws CudaException {
    unregister(deviceId, registration);
    Objects.requireNonNull(OWNERS.remove(registration)).close();
  }

  /** A view that is good only while its memory is in use. */
  static ByteBuffer view(long hostAddress, int bytes) {
    return unsafeView(hostAddress, bytes).order(ByteOrder.LITTLE_ENDIAN);
  }

  /** The natives' number for a device, or for the host. */
  static int place(@Nullable CudaDevice device) {
    if (device != null && device.getDeviceId() < 0) {
      // Such a number must not be taken for the host's, and any other bad one gives the usual
      // error.
      return Integer.MIN_VALUE;
    }
    return device == null ? -1 : device.getDeviceId();
  }

  static native long allocatePitched(int deviceId, long widthBytes, long rows, long[] pitch)
      throws CudaException;

  static native void advise(int deviceId, long address, long bytes, int advice, int place)
      throws CudaException;

  static native void preferHostNode(int deviceId, long address, long bytes, int node)
      throws CudaException;

  private static native long addressOf(ByteBuffer buffer);

  private static native long allocateManaged(int deviceId, long bytes) throws CudaException;

  private static native long allocatePinned(int deviceId, long bytes) throws CudaException;

  private static native boolean hostSharesManaged(int deviceId) throws CudaException;

  private static native long registeredAddress(long registration) throws CudaException;

  private static native void releasePinned(int deviceId, long address) throws CudaException;

  private static native void unregister(int deviceId, long registration) throws CudaException;

  private static native long unsafeRegister(int deviceId, long hostAddress, long bytes)
      throws CudaException;

  private static native ByteBuffer unsafeView(long hostAddress, int bytes);
}
