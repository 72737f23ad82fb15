package com.ibm.cuda;

import com.ibm.cuda.HostCopies.Direction;
import com.ibm.cuda.internal.NativeHandle;
import java.nio.Buffer;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.DoubleBuffer;
import java.nio.FloatBuffer;
import java.nio.IntBuffer;
import java.nio.LongBuffer;
import java.nio.ReadOnlyBufferException;
import java.nio.ShortBuffer;

/**
 * Memory on a device, or a view of part of it.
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
  final long address;
  private final int deviceId;
  private final long length;
  private final NativeHandle allocation;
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
    deviceId = device.getDeviceId();
    address = allocate(deviceId, byteCount);
    length = byteCount;
    allocation = new NativeHandle("buffer", deviceId, address, CudaBuffer::releaseUnlessEmpty);
    isView = false;
  }

  private CudaBuffer(CudaBuffer parent, long fromOffset, long toOffset) {
    deviceId = parent.deviceId;
    address = parent.address + fromOffset;
    length = toOffset - fromOffset;
    allocation = parent.allocation;
    isView = true;
  }

  private static void releaseUnlessEmpty(int deviceId, long address) throws CudaException {
    if (address != 0) {
      release(deviceId, address);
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
    use().close();
    return new CudaBuffer(this, fromOffset, toOffset);
  }

  /**
   * Frees the memory, after the work that is queued on its device, and so closes its views. Closing
   * a view closes that view alone.
   *
   * @throws CudaException if the memory cannot be released
   */
  @Override
  public void close() throws CudaException {
    if (isView) {
      viewClosed = true;
    } else {
      allocation.close();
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
    NativeHandle.Use target = use();
    try (target) {
      NativeHandle.Use origin = source.use();
      try (origin) {
        copyFromDevice(
            deviceId, address, source.deviceId, source.address + fromOffset, toOffset - fromOffset);
      }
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

  boolean isClosed() {
    return viewClosed || allocation.isClosed();
  }

  NativeHandle.Use use() {
    if (viewClosed) {
      throw new IllegalStateException("the buffer is closed");
    }
    return allocation.use();
  }

  private void copyArray(
      Direction direction, ElementType type, Object array, int arrayLength, int from, int to)
      throws CudaException {
    checkRange(from, to, arrayLength);
    checkFits(to - from, type.bytes);
    NativeHandle.Use memory = use();
    try (memory) {
      HostCopies.copyArray(direction, deviceId, address, type, array, from, to);
    }
  }

  private void copyBuffer(Direction direction, ElementType type, Buffer buffer)
      throws CudaException {
    if (direction == Direction.DOWNLOAD && buffer.isReadOnly()) {
      throw new ReadOnlyBufferException();
    }
    int from = buffer.position();
    int to = buffer.limit();
    checkFits(to - from, type.bytes);
    NativeHandle.Use memory = use();
    try (memory) {
      HostCopies.copyBuffer(direction, deviceId, address, type, buffer, from, to);
    }
    buffer.position(to);
  }

  private void fillElements(int elementBytes, int value, long count) throws CudaException {
    checkFits(count, elementBytes);
    NativeHandle.Use memory = use();
    try (memory) {
      fill(deviceId, address, elementBytes, value, count);
    }
  }

  private static void checkRange(long from, long to, long length) {
    if (from > to) {
      throw new IllegalArgumentException("fromIndex(" + from + ") > toIndex(" + to + ")");
    }
    if (from < 0 || to > length) {
      throw new IndexOutOfBoundsException(String.valueOf(from < 0 ? from : to));
    }
  }

  private void checkFits(long count, int elementBytes) {
    if (count < 0 || count > length / elementBytes) {
      throw new IndexOutOfBoundsException(String.valueOf(count));
    }
  }

  private static native long allocate(int deviceId, long byteCount) throws CudaException;

  private static native void release(int deviceId, long address) throws CudaException;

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
