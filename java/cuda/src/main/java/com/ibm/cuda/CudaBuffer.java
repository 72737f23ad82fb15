package com.ibm.cuda;

import com.ibm.cuda.HostCopies.Direction;
import com.ibm.cuda.internal.Allocation;
import com.ibm.cuda.internal.Flight;
import com.ibm.cuda.internal.NativeHandle;
import com.ibm.cuda.internal.StreamState;
import java.nio.Buffer;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.DoubleBuffer;
import java.nio.FloatBuffer;
import java.nio.IntBuffer;
import java.nio.LongBuffer;
import java.nio.ReadOnlyBufferException;
import java.nio.ShortBuffer;
import org.jspecify.annotations.Nullable;

/**
 * Memory that kernels can use, or a view of part of it. The constructor allocates it on a device;
 * the static methods and {@link CudaMemoryPool} give the other {@link Kind kinds}.
 *
 * <p>Every copy and fill starts at the first byte of this buffer; use a {@link #slice} to start
 * elsewhere. They go in the device's default stream. A copy to the host returns with the data in
 * place, and a copy from the host returns once the source may be changed. Fills and copies between
 * buffers may return before they are done.
 *
 * <p>Ranges include their start and exclude their end. One that is backwards gives {@link
 * IllegalArgumentException}; one that is out of bounds, or has more elements than this buffer
 * holds, gives {@link IndexOutOfBoundsException}. NIO buffers are copied by value, whatever their
 * byte order; the device is little-endian.
 */
public final class CudaBuffer implements AutoCloseable {
  /** Where a buffer's memory is. */
  public enum Kind {
    /** On a device. */
    DEVICE,
    /**
     * On the host, page-locked and mapped, so that streams copy it at full speed and kernels can
     * reach it.
     */
    PINNED,
    /** Wherever it was last used: the driver moves it between the host and the devices. */
    MANAGED
  }

  /** What the driver can be told about the use of managed memory. None of it changes results. */
  public enum Advice {
    /** It is seldom written, so each reader may keep a copy. */
    READ_MOSTLY,
    /** Undoes {@link #READ_MOSTLY}. */
    UNSET_READ_MOSTLY,
    /** It should stay at the given place, and be reached from there. */
    PREFERRED_LOCATION,
    /** Undoes {@link #PREFERRED_LOCATION}. */
    UNSET_PREFERRED_LOCATION,
    /** The given place uses it, and should be able to without page faults. */
    ACCESSED_BY,
    /** Undoes {@link #ACCESSED_BY}. */
    UNSET_ACCESSED_BY
  }

  final long address;
  private final int deviceId;
  private final long length;
  final Allocation allocation;
  private final boolean isView;
  private volatile boolean viewClosed;

  /**
   * Allocates memory, with undefined contents.
   *
   * @param device where to allocate it
   * @param byteCount its size in bytes; a kernel sees an empty buffer as a null pointer
   * @throws CudaException with {@link CudaError#MemoryAllocation} if the device has too little
   */
  public CudaBuffer(CudaDevice device, long byteCount) throws CudaException {
    this(
        NativeMemory.device(device.getDeviceId(), allocate(device.getDeviceId(), byteCount)),
        0,
        byteCount,
        false);
    count();
  }

  private CudaBuffer(Allocation allocation, long offset, long length, boolean isView) {
    this.allocation = allocation;
    this.deviceId = allocation.deviceId();
    this.address = allocation.address() + offset;
    this.length = length;
    this.isView = isView;
  }

  private void count() {
    allocation.handle().holding(allocation.memory(), length);
  }

  static CudaBuffer owning(Allocation allocation, long length) {
    CudaBuffer buffer = uncounted(allocation, length);
    buffer.count();
    return buffer;
  }

  static CudaBuffer uncounted(Allocation allocation, long length) {
    return new CudaBuffer(allocation, 0, length, false);
  }

  static CudaBuffer viewing(Allocation allocation, long length) {
    return new CudaBuffer(allocation, 0, length, true);
  }

  /**
   * Allocates {@link Kind#PINNED pinned} host memory, with undefined contents. Every device can use
   * it.
   *
   * @param device the device whose default stream orders the buffer's own copies
   * @param byteCount its size, which may exceed 2 GiB
   * @return the buffer
   * @throws CudaException with {@link CudaError#MemoryAllocation} if that much cannot be pinned
   */
  public static CudaBuffer pinned(CudaDevice device, long byteCount) throws CudaException {
    return owning(NativeMemory.pinned(device.getDeviceId(), checkSize(byteCount)), byteCount);
  }

  /**
   * Allocates {@link Kind#MANAGED managed} memory, with undefined contents.
   *
   * @param device the device whose default stream orders the buffer's own copies
   * @param byteCount its size
   * @return the buffer
   * @throws CudaException if there is too little memory, or the device has no managed memory
   */
  public static CudaBuffer managed(CudaDevice device, long byteCount) throws CudaException {
    return owning(NativeMemory.managed(device.getDeviceId(), checkSize(byteCount)), byteCount);
  }

  /**
   * Makes existing host memory {@link Kind#PINNED pinned} until the result is closed, and keeps it
   * from being collected. A view from {@link #asByteBuffer} keeps it pinned until that is
   * collected, so use the original bytes if they are to be registered again.
   *
   * @param device the device whose default stream orders the buffer's own copies
   * @param memory a writable direct buffer; its remaining bytes are used, and its position does not
   *     move
   * @return a buffer of the same bytes
   * @throws CudaException with {@link CudaError#HostMemoryAlreadyRegistered} if any of them is
   *     registered already
   */
  public static CudaBuffer register(CudaDevice device, ByteBuffer memory) throws CudaException {
    ByteBuffer remaining = memory.slice();
    return owning(
        NativeMemory.registered(device.getDeviceId(), remaining, remaining.capacity()),
        remaining.capacity());
  }

  /**
   * Wraps another library's device memory without owning it. Nothing checks the range, or keeps it
   * alive.
   *
   * @param device the device that it is on
   * @param address its device address
   * @param byteCount its size
   * @return a buffer whose closing frees nothing
   */
  public static CudaBuffer unsafeWrap(CudaDevice device, long address, long byteCount) {
    return owning(NativeMemory.foreign(device.getDeviceId(), address), checkSize(byteCount));
  }

  /** {@return where the memory is} */
  public Kind getKind() {
    return allocation.kind();
  }

  /** {@return the device that the buffer was made for} */
  public CudaDevice getDevice() {
    return new CudaDevice(deviceId);
  }

  /**
   * Gives the address that kernels and other CUDA libraries know the buffer by. Work that has only
   * the address does not keep the buffer in a graph, nor a pooled buffer from being reused outside
   * its stream.
   *
   * @return the device address, good until the buffer is closed
   */
  public long getAddress() {
    checkOpen();
    return address;
  }

  /**
   * Gives the host direct access to pinned or managed memory. Nothing orders that access against
   * the device, so wait for the work first. The memory is not freed before the view has been
   * collected, even if this buffer is closed.
   *
   * @return a little-endian view of all of this buffer
   * @throws UnsupportedOperationException if the host cannot reach the memory, or there is more
   *     than 2 GiB of it
   */
  public ByteBuffer asByteBuffer() {
    long hostAddress = hostAddress();
    if (length > Integer.MAX_VALUE) {
      throw new UnsupportedOperationException(
          "a ByteBuffer cannot view " + length + " bytes; take slices first");
    }
    try (NativeHandle.Use memory = use()) {
      ByteBuffer view = NativeMemory.view(hostAddress, (int) length);
      allocation.handle().retain();
      Cuda.Cleaner.whenCollected(view, allocation.handle()::leave);
      return view;
    }
  }

  /**
   * Tells the driver how managed memory will be used.
   *
   * @param advice what to tell it
   * @param place the device that the advice is about, or null for the host or for advice that needs
   *     none
   * @throws CudaException if the device cannot follow such advice
   */
  public void advise(Advice advice, @Nullable CudaDevice place) throws CudaException {
    checkManaged("advised on");
    @SuppressWarnings("EnumOrdinal") // The native method lists them in the same order.
    int code = advice.ordinal();
    try (NativeHandle.Use memory = use()) {
      if (length > 0) {
        NativeMemory.advise(deviceId, address, length, code, NativeMemory.place(place));
      }
    }
  }

  /**
   * Advises, as {@link Advice#PREFERRED_LOCATION} does, that managed memory stay in one part of the
   * host's memory.
   *
   * @param node the number of a NUMA node
   * @throws CudaException if there is no such node, or the driver is older than CUDA 12.2
   */
  public void preferHostNode(int node) throws CudaException {
    checkManaged("advised on");
    try (NativeHandle.Use memory = use()) {
      if (length > 0) {
        NativeMemory.preferHostNode(deviceId, address, length, node);
      }
    }
  }

  /** {@return the size in bytes, even after closing} */
  public long getLength() {
    return length;
  }

  /**
   * Gives a view from an offset to the end, as {@link #slice} does.
   *
   * @param fromOffset where it starts, in bytes
   * @return the view, or this very buffer if the offset is 0
   */
  public CudaBuffer atOffset(long fromOffset) {
    return slice(fromOffset, length);
  }

  /**
   * Gives a view of part of this buffer. It shares the memory, and needs no closing.
   *
   * @param fromOffset where it starts, in bytes
   * @param toOffset where it ends, in bytes
   * @return the view, or this very buffer if the range is all of it
   */
  public CudaBuffer slice(long fromOffset, long toOffset) {
    if (fromOffset == 0 && toOffset == length) {
      return this;
    }
    checkRange(fromOffset, toOffset, length);
    checkOpen();
    return new CudaBuffer(
        allocation, address - allocation.address() + fromOffset, toOffset - fromOffset, true);
  }

  /**
   * Frees the memory once queued work and graphs are done with it, and closes its views. Unless the
   * buffer is pooled, this waits for the device. Closing a view closes that view alone.
   *
   * @throws CudaException if the memory cannot be released
   */
  @Override
  public void close() throws CudaException {
    if (isView) {
      viewClosed = true;
    } else {
      allocation.handle().close();
    }
  }

  /**
   * Copies an array to the device.
   *
   * @param array the source
   * @throws CudaException if the copy, or earlier work, fails
   */
  public void copyFrom(byte[] array) throws CudaException {
    copyFrom(array, 0, array.length);
  }

  /**
   * Copies part of an array to the device.
   *
   * @param array the source
   * @param fromIndex the first element
   * @param toIndex the element after the last
   * @throws CudaException if the copy, or earlier work, fails
   */
  public void copyFrom(byte[] array, int fromIndex, int toIndex) throws CudaException {
    copyArray(Direction.UPLOAD, ElementType.BYTE, array, array.length, fromIndex, toIndex);
  }

  /**
   * Copies a buffer's remaining elements to the device.
   *
   * @param source the source, whose position then moves to its limit
   * @throws CudaException if the copy, or earlier work, fails
   */
  public void copyFrom(ByteBuffer source) throws CudaException {
    copyBuffer(Direction.UPLOAD, ElementType.BYTE, source);
  }

  /**
   * Copies an array to the device.
   *
   * @param array the source
   * @throws CudaException if the copy, or earlier work, fails
   */
  public void copyFrom(char[] array) throws CudaException {
    copyFrom(array, 0, array.length);
  }

  /**
   * Copies part of an array to the device.
   *
   * @param array the source
   * @param fromIndex the first element
   * @param toIndex the element after the last
   * @throws CudaException if the copy, or earlier work, fails
   */
  public void copyFrom(char[] array, int fromIndex, int toIndex) throws CudaException {
    copyArray(Direction.UPLOAD, ElementType.CHAR, array, array.length, fromIndex, toIndex);
  }

  /**
   * Copies a buffer's remaining elements to the device.
   *
   * @param source the source, whose position then moves to its limit
   * @throws CudaException if the copy, or earlier work, fails
   */
  public void copyFrom(CharBuffer source) throws CudaException {
    copyBuffer(Direction.UPLOAD, ElementType.CHAR, source);
  }

  /**
   * Copies an array to the device.
   *
   * @param array the source
   * @throws CudaException if the copy, or earlier work, fails
   */
  public void copyFrom(double[] array) throws CudaException {
    copyFrom(array, 0, array.length);
  }

  /**
   * Copies part of an array to the device.
   *
   * @param array the source
   * @param fromIndex the first element
   * @param toIndex the element after the last
   * @throws CudaException if the copy, or earlier work, fails
   */
  public void copyFrom(double[] array, int fromIndex, int toIndex) throws CudaException {
    copyArray(Direction.UPLOAD, ElementType.DOUBLE, array, array.length, fromIndex, toIndex);
  }

  /**
   * Copies a buffer's remaining elements to the device.
   *
   * @param source the source, whose position then moves to its limit
   * @throws CudaException if the copy, or earlier work, fails
   */
  public void copyFrom(DoubleBuffer source) throws CudaException {
    copyBuffer(Direction.UPLOAD, ElementType.DOUBLE, source);
  }

  /**
   * Copies an array to the device.
   *
   * @param array the source
   * @throws CudaException if the copy, or earlier work, fails
   */
  public void copyFrom(float[] array) throws CudaException {
    copyFrom(array, 0, array.length);
  }

  /**
   * Copies part of an array to the device.
   *
   * @param array the source
   * @param fromIndex the first element
   * @param toIndex the element after the last
   * @throws CudaException if the copy, or earlier work, fails
   */
  public void copyFrom(float[] array, int fromIndex, int toIndex) throws CudaException {
    copyArray(Direction.UPLOAD, ElementType.FLOAT, array, array.length, fromIndex, toIndex);
  }

  /**
   * Copies a buffer's remaining elements to the device.
   *
   * @param source the source, whose position then moves to its limit
   * @throws CudaException if the copy, or earlier work, fails
   */
  public void copyFrom(FloatBuffer source) throws CudaException {
    copyBuffer(Direction.UPLOAD, ElementType.FLOAT, source);
  }

  /**
   * Copies an array to the device.
   *
   * @param array the source
   * @throws CudaException if the copy, or earlier work, fails
   */
  public void copyFrom(int[] array) throws CudaException {
    copyFrom(array, 0, array.length);
  }

  /**
   * Copies part of an array to the device.
   *
   * @param array the source
   * @param fromIndex the first element
   * @param toIndex the element after the last
   * @throws CudaException if the copy, or earlier work, fails
   */
  public void copyFrom(int[] array, int fromIndex, int toIndex) throws CudaException {
    copyArray(Direction.UPLOAD, ElementType.INT, array, array.length, fromIndex, toIndex);
  }

  /**
   * Copies a buffer's remaining elements to the device.
   *
   * @param source the source, whose position then moves to its limit
   * @throws CudaException if the copy, or earlier work, fails
   */
  public void copyFrom(IntBuffer source) throws CudaException {
    copyBuffer(Direction.UPLOAD, ElementType.INT, source);
  }

  /**
   * Copies an array to the device.
   *
   * @param array the source
   * @throws CudaException if the copy, or earlier work, fails
   */
  public void copyFrom(long[] array) throws CudaException {
    copyFrom(array, 0, array.length);
  }

  /**
   * Copies part of an array to the device.
   *
   * @param array the source
   * @param fromIndex the first element
   * @param toIndex the element after the last
   * @throws CudaException if the copy, or earlier work, fails
   */
  public void copyFrom(long[] array, int fromIndex, int toIndex) throws CudaException {
    copyArray(Direction.UPLOAD, ElementType.LONG, array, array.length, fromIndex, toIndex);
  }

  /**
   * Copies a buffer's remaining elements to the device.
   *
   * @param source the source, whose position then moves to its limit
   * @throws CudaException if the copy, or earlier work, fails
   */
  public void copyFrom(LongBuffer source) throws CudaException {
    copyBuffer(Direction.UPLOAD, ElementType.LONG, source);
  }

  /**
   * Copies an array to the device.
   *
   * @param array the source
   * @throws CudaException if the copy, or earlier work, fails
   */
  public void copyFrom(short[] array) throws CudaException {
    copyFrom(array, 0, array.length);
  }

  /**
   * Copies part of an array to the device.
   *
   * @param array the source
   * @param fromIndex the first element
   * @param toIndex the element after the last
   * @throws CudaException if the copy, or earlier work, fails
   */
  public void copyFrom(short[] array, int fromIndex, int toIndex) throws CudaException {
    copyArray(Direction.UPLOAD, ElementType.SHORT, array, array.length, fromIndex, toIndex);
  }

  /**
   * Copies a buffer's remaining elements to the device.
   *
   * @param source the source, whose position then moves to its limit
   * @throws CudaException if the copy, or earlier work, fails
   */
  public void copyFrom(ShortBuffer source) throws CudaException {
    copyBuffer(Direction.UPLOAD, ElementType.SHORT, source);
  }

  /**
   * Copies part of a buffer on this or another device. The two ranges must not overlap.
   *
   * @param source the source
   * @param fromOffset where to start in the source, in bytes
   * @param toOffset where to end in the source, in bytes
   * @throws CudaException if the copy, or earlier work, fails
   */
  public void copyFrom(CudaBuffer source, long fromOffset, long toOffset) throws CudaException {
    checkRange(fromOffset, toOffset, source.length);
    checkFits(toOffset - fromOffset, Byte.BYTES);
    try (NativeHandle.Use target = use();
        NativeHandle.Use origin = source.use()) {
      trackInDefaultStream(allocation);
      trackInDefaultStream(source.allocation);
      Object flight = Flight.beginCopy();
      copyFromDevice(
          deviceId, address, source.deviceId, source.address + fromOffset, toOffset - fromOffset);
      Flight.endCopy(flight, deviceId, source.getKind(), getKind(), toOffset - fromOffset);
    }
  }

  /**
   * Fills an array from the device.
   *
   * @param array the target
   * @throws CudaException if the copy, or earlier work, fails
   */
  public void copyTo(byte[] array) throws CudaException {
    copyTo(array, 0, array.length);
  }

  /**
   * Fills part of an array from the device.
   *
   * @param array the target
   * @param fromIndex the first element
   * @param toIndex the element after the last
   * @throws CudaException if the copy, or earlier work, fails
   */
  public void copyTo(byte[] array, int fromIndex, int toIndex) throws CudaException {
    copyArray(Direction.DOWNLOAD, ElementType.BYTE, array, array.length, fromIndex, toIndex);
  }

  /**
   * Fills a buffer's remaining elements from the device.
   *
   * @param target the target, whose position then moves to its limit
   * @throws CudaException if the copy, or earlier work, fails
   */
  public void copyTo(ByteBuffer target) throws CudaException {
    copyBuffer(Direction.DOWNLOAD, ElementType.BYTE, target);
  }

  /**
   * Fills an array from the device.
   *
   * @param array the target
   * @throws CudaException if the copy, or earlier work, fails
   */
  public void copyTo(char[] array) throws CudaException {
    copyTo(array, 0, array.length);
  }

  /**
   * Fills part of an array from the device.
   *
   * @param array the target
   * @param fromIndex the first element
   * @param toIndex the element after the last
   * @throws CudaException if the copy, or earlier work, fails
   */
  public void copyTo(char[] array, int fromIndex, int toIndex) throws CudaException {
    copyArray(Direction.DOWNLOAD, ElementType.CHAR, array, array.length, fromIndex, toIndex);
  }

  /**
   * Fills a buffer's remaining elements from the device.
   *
   * @param target the target, whose position then moves to its limit
   * @throws CudaException if the copy, or earlier work, fails
   */
  public void copyTo(CharBuffer target) throws CudaException {
    copyBuffer(Direction.DOWNLOAD, ElementType.CHAR, target);
  }

  /**
   * Fills an array from the device.
   *
   * @param array the target
   * @throws CudaException if the copy, or earlier work, fails
   */
  public void copyTo(double[] array) throws CudaException {
    copyTo(array, 0, array.length);
  }

  /**
   * Fills part of an array from the device.
   *
   * @param array the target
   * @param fromIndex the first element
   * @param toIndex the element after the last
   * @throws CudaException if the copy, or earlier work, fails
   */
  public void copyTo(double[] array, int fromIndex, int toIndex) throws CudaException {
    copyArray(Direction.DOWNLOAD, ElementType.DOUBLE, array, array.length, fromIndex, toIndex);
  }

  /**
   * Fills a buffer's remaining elements from the device.
   *
   * @param target the target, whose position then moves to its limit
   * @throws CudaException if the copy, or earlier work, fails
   */
  public void copyTo(DoubleBuffer target) throws CudaException {
    copyBuffer(Direction.DOWNLOAD, ElementType.DOUBLE, target);
  }

  /**
   * Fills an array from the device.
   *
   * @param array the target
   * @throws CudaException if the copy, or earlier work, fails
   */
  public void copyTo(float[] array) throws CudaException {
    copyTo(array, 0, array.length);
  }

  /**
   * Fills part of an array from the device.
   *
   * @param array the target
   * @param fromIndex the first element
   * @param toIndex the element after the last
   * @throws CudaException if the copy, or earlier work, fails
   */
  public void copyTo(float[] array, int fromIndex, int toIndex) throws CudaException {
    copyArray(Direction.DOWNLOAD, ElementType.FLOAT, array, array.length, fromIndex, toIndex);
  }

  /**
   * Fills a buffer's remaining elements from the device.
   *
   * @param target the target, whose position then moves to its limit
   * @throws CudaException if the copy, or earlier work, fails
   */
  public void copyTo(FloatBuffer target) throws CudaException {
    copyBuffer(Direction.DOWNLOAD, ElementType.FLOAT, target);
  }

  /**
   * Fills an array from the device.
   *
   * @param array the target
   * @throws CudaException if the copy, or earlier work, fails
   */
  public void copyTo(int[] array) throws CudaException {
    copyTo(array, 0, array.length);
  }

  /**
   * Fills part of an array from the device.
   *
   * @param array the target
   * @param fromIndex the first element
   * @param toIndex the element after the last
   * @throws CudaException if the copy, or earlier work, fails
   */
  public void copyTo(int[] array, int fromIndex, int toIndex) throws CudaException {
    copyArray(Direction.DOWNLOAD, ElementType.INT, array, array.length, fromIndex, toIndex);
  }

  /**
   * Fills a buffer's remaining elements from the device.
   *
   * @param target the target, whose position then moves to its limit
   * @throws CudaException if the copy, or earlier work, fails
   */
  public void copyTo(IntBuffer target) throws CudaException {
    copyBuffer(Direction.DOWNLOAD, ElementType.INT, target);
  }

  /**
   * Fills an array from the device.
   *
   * @param array the target
   * @throws CudaException if the copy, or earlier work, fails
   */
  public void copyTo(long[] array) throws CudaException {
    copyTo(array, 0, array.length);
  }

  /**
   * Fills part of an array from the device.
   *
   * @param array the target
   * @param fromIndex the first element
   * @param toIndex the element after the last
   * @throws CudaException if the copy, or earlier work, fails
   */
  public void copyTo(long[] array, int fromIndex, int toIndex) throws CudaException {
    copyArray(Direction.DOWNLOAD, ElementType.LONG, array, array.length, fromIndex, toIndex);
  }

  /**
   * Fills a buffer's remaining elements from the device.
   *
   * @param target the target, whose position then moves to its limit
   * @throws CudaException if the copy, or earlier work, fails
   */
  public void copyTo(LongBuffer target) throws CudaException {
    copyBuffer(Direction.DOWNLOAD, ElementType.LONG, target);
  }

  /**
   * Fills an array from the device.
   *
   * @param array the target
   * @throws CudaException if the copy, or earlier work, fails
   */
  public void copyTo(short[] array) throws CudaException {
    copyTo(array, 0, array.length);
  }

  /**
   * Fills part of an array from the device.
   *
   * @param array the target
   * @param fromIndex the first element
   * @param toIndex the element after the last
   * @throws CudaException if the copy, or earlier work, fails
   */
  public void copyTo(short[] array, int fromIndex, int toIndex) throws CudaException {
    copyArray(Direction.DOWNLOAD, ElementType.SHORT, array, array.length, fromIndex, toIndex);
  }

  /**
   * Fills a buffer's remaining elements from the device.
   *
   * @param target the target, whose position then moves to its limit
   * @throws CudaException if the copy, or earlier work, fails
   */
  public void copyTo(ShortBuffer target) throws CudaException {
    copyBuffer(Direction.DOWNLOAD, ElementType.SHORT, target);
  }

  /**
   * Stores copies of one {@code byte}.
   *
   * @param value what to store
   * @param count how many times
   * @throws CudaException if the fill fails
   */
  public void fillByte(byte value, long count) throws CudaException {
    fillElements(Byte.BYTES, value, count);
  }

  /**
   * Stores copies of one {@code char}.
   *
   * @param value what to store
   * @param count how many times
   * @throws CudaException if the fill fails, as when this view is not aligned to the value's size
   */
  public void fillChar(char value, long count) throws CudaException {
    fillElements(Character.BYTES, value, count);
  }

  /**
   * Stores copies of one {@code float}.
   *
   * @param value what to store
   * @param count how many times
   * @throws CudaException if the fill fails, as when this view is not aligned to the value's size
   */
  public void fillFloat(float value, long count) throws CudaException {
    fillElements(Float.BYTES, Float.floatToRawIntBits(value), count);
  }

  /**
   * Stores copies of one {@code int}.
   *
   * @param value what to store
   * @param count how many times
   * @throws CudaException if the fill fails, as when this view is not aligned to the value's size
   */
  public void fillInt(int value, long count) throws CudaException {
    fillElements(Integer.BYTES, value, count);
  }

  /**
   * Stores copies of one {@code short}.
   *
   * @param value what to store
   * @param count how many times
   * @throws CudaException if the fill fails, as when this view is not aligned to the value's size
   */
  public void fillShort(short value, long count) throws CudaException {
    fillElements(Short.BYTES, value, count);
  }

  /**
   * Stores copies of one {@code long}.
   *
   * @param value what to store
   * @param count how many times
   * @throws CudaException if the fill fails, as when this view is not aligned to four bytes
   */
  public void fillLong(long value, long count) throws CudaException {
    fillElements(Long.BYTES, value, count);
  }

  /**
   * Stores copies of one {@code double}.
   *
   * @param value what to store
   * @param count how many times
   * @throws CudaException if the fill fails, as when this view is not aligned to four bytes
   */
  public void fillDouble(double value, long count) throws CudaException {
    fillElements(Double.BYTES, Double.doubleToRawLongBits(value), count);
  }

  boolean isClosed() {
    return viewClosed || allocation.handle().isClosed();
  }

  void checkOpen() {
    if (isClosed()) {
      throw new IllegalStateException("the buffer is closed");
    }
  }

  void checkManaged(String treatment) {
    if (getKind() != Kind.MANAGED) {
      throw new IllegalArgumentException(
          "only managed memory can be " + treatment + ", and this is " + getKind());
    }
  }

  NativeHandle.Use use() {
    checkOpen();
    return allocation.handle().use();
  }

  long hostAddress() {
    if (allocation.hostAddress() == 0) {
      throw new UnsupportedOperationException(
          "the host cannot reach " + getKind() + " memory of this device; copy it");
    }
    return allocation.hostAddress() + (address - allocation.address());
  }

  private void trackInDefaultStream(Allocation memory) throws CudaException {
    if (memory.tracker() != null) {
      StreamState.defaultOf(deviceId).track(memory);
    }
  }

  private void copyArray(
      Direction direction, ElementType type, Object array, int arrayLength, int from, int to)
      throws CudaException {
    checkRange(from, to, arrayLength);
    copyElements(direction, type, type.wrap(array), from, to);
  }

  private void copyBuffer(Direction direction, ElementType type, Buffer buffer)
      throws CudaException {
    if (direction == Direction.DOWNLOAD && buffer.isReadOnly()) {
      throw new ReadOnlyBufferException();
    }
    int limit = buffer.limit();
    copyElements(direction, type, buffer, buffer.position(), limit);
    buffer.position(limit);
  }

  private void copyElements(Direction direction, ElementType type, Buffer buffer, int from, int to)
      throws CudaException {
    checkFits(to - from, type.bytes);
    try (NativeHandle.Use memory = use()) {
      trackInDefaultStream(allocation);
      Object flight = Flight.beginCopy();
      if (getKind() == Kind.PINNED) {
        CudaStream.synchronize(deviceId, StreamState.DEFAULT_HANDLE);
        HostCopies.copyOnHost(direction, hostAddress(), type, buffer, from, to - from);
      } else {
        HostCopies.copyBuffer(direction, deviceId, address, type, buffer, from, to);
      }
      Flight.endHostCopy(
          flight,
          deviceId,
          getKind(),
          direction == Direction.UPLOAD,
          (long) (to - from) * type.bytes);
    }
  }

  private void fillElements(int elementBytes, long value, long count) throws CudaException {
    checkFits(count, elementBytes);
    try (NativeHandle.Use memory = use()) {
      trackInDefaultStream(allocation);
      if (elementBytes == Long.BYTES) {
        Transfers.fill(deviceId, StreamState.DEFAULT_HANDLE, address, elementBytes, value, count);
      } else {
        fill(deviceId, address, elementBytes, (int) value, count);
      }
    }
  }

  static long checkSize(long byteCount) {
    if (byteCount < 0) {
      throw new IllegalArgumentException("a size cannot be negative, but is " + byteCount);
    }
    return byteCount;
  }

  private static void checkRange(long from, long to, long length) {
    if (from > to) {
      throw new IllegalArgumentException("fromIndex(" + from + ") > toIndex(" + to + ")");
    }
    if (from < 0 || to > length) {
      throw outOfBounds(
          from < 0 ? from : to,
          "the range from " + from + " to " + to + " is not within a length of " + length);
    }
  }

  private void checkFits(long count, int elementBytes) {
    if (count < 0 || count > length / elementBytes) {
      throw outOfBounds(
          count,
          count
              + " elements of "
              + elementBytes
              + " bytes do not fit in a buffer of "
              + length
              + " bytes");
    }
  }

  /** OpenJ9's message is the bare number, so the explanation goes in the cause. */
  private static IndexOutOfBoundsException outOfBounds(long culprit, String explanation) {
    var failure = new IndexOutOfBoundsException(String.valueOf(culprit));
    failure.initCause(new IndexOutOfBoundsException(explanation));
    return failure;
  }

  private static native long allocate(int deviceId, long byteCount) throws CudaException;

  static native void release(int deviceId, long address) throws CudaException;

  private static native void fill(
      int deviceId, long address, int elementBytes, int value, long count) throws CudaException;

  private static native void copyFromDevice(
      int deviceId, long address, int sourceDeviceId, long sourceAddress, long byteCount)
      throws CudaException;

  // Only OpenJ9's classes call these two. They are declared so that the headers describe the whole
  // library.
  static native ByteBuffer allocateDirectBuffer(long capacity) throws CudaException;

  static native void freeDirectBuffer(Buffer buffer);

  static native void copyFromHostDirect(
      int deviceId, long address, Buffer buffer, long fromByte, long toByte) throws CudaException;

  static native void copyFromHostByte(int deviceId, long address, byte[] array, int from, int to)
      throws CudaException;

  static native void copyFromHostChar(int deviceId, long address, char[] array, int from, int to)
      throws CudaException;

  static native void copyFromHostDouble(
      int deviceId, long address, double[] array, int from, int to) throws CudaException;

  static native void copyFromHostFloat(int deviceId, long address, float[] array, int from, int to)
      throws CudaException;

  static native void copyFromHostInt(int deviceId, long address, int[] array, int from, int to)
      throws CudaException;

  static native void copyFromHostLong(int deviceId, long address, long[] array, int from, int to)
      throws CudaException;

  static native void copyFromHostShort(int deviceId, long address, short[] array, int from, int to)
      throws CudaException;

  static native void copyToHostDirect(
      int deviceId, long address, Buffer buffer, long fromByte, long toByte) throws CudaException;

  static native void copyToHostByte(int deviceId, long address, byte[] array, int from, int to)
      throws CudaException;

  static native void copyToHostChar(int deviceId, long address, char[] array, int from, int to)
      throws CudaException;

  static native void copyToHostDouble(int deviceId, long address, double[] array, int from, int to)
      throws CudaException;

  static native void copyToHostFloat(int deviceId, long address, float[] array, int from, int to)
      throws CudaException;

  static native void copyToHostInt(int deviceId, long address, int[] array, int from, int to)
      throws CudaException;

  static native void copyToHostLong(int deviceId, long address, long[] array, int from, int to)
      throws CudaException;

  static native void copyToHostShort(int deviceId, long address, short[] array, int from, int to)
      throws CudaException;
}
