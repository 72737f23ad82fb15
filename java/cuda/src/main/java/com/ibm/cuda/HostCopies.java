package com.ibm.cuda;

import java.nio.Buffer;

/**
 * Chooses the native method that copies an array or NIO buffer, once the ranges have been checked.
 */
final class HostCopies {
  enum Direction {
    UPLOAD,
    DOWNLOAD
  }

  /** Elements that must be converted pass through an array of at most this size. */
  private static final int CONVERSION_BYTES = 1 << 20;

  /** Pinned memory is viewed this much at a time, since a view cannot exceed 2 GiB. */
  private static final int WINDOW_BYTES = 1 << 30;

  private HostCopies() {}

  /** Copies to or from memory that the host can reach, with no help from the driver. */
  static void copyOnHost(
      Direction direction, long hostAddress, ElementType type, Buffer buffer, int from, int count) {
    int done = 0;
    while (done < count) {
      int step = Math.min(count - done, WINDOW_BYTES / type.bytes);
      Buffer window =
          type.view(NativeMemory.view(hostAddress + (long) done * type.bytes, step * type.bytes));
      if (direction == Direction.UPLOAD) {
        type.copy(buffer, from + done, window, 0, step);
      } else {
        type.copy(window, 0, buffer, from + done, step);
      }
      done += step;
    }
  }

  private static void copyArray(
      Direction direction,
      int deviceId,
      long address,
      ElementType type,
      Object array,
      int from,
      int to)
      throws CudaException {
    if (direction == Direction.UPLOAD) {
      switch (type) {
        case BYTE -> CudaBuffer.copyFromHostByte(deviceId, address, (byte[]) array, from, to);
        case CHAR -> CudaBuffer.copyFromHostChar(deviceId, address, (char[]) array, from, to);
        case DOUBLE -> CudaBuffer.copyFromHostDouble(deviceId, address, (double[]) array, from, to);
        case FLOAT -> CudaBuffer.copyFromHostFloat(deviceId, address, (float[]) array, from, to);
        case INT -> CudaBuffer.copyFromHostInt(deviceId, address, (int[]) array, from, to);
        case LONG -> CudaBuffer.copyFromHostLong(deviceId, address, (long[]) array, from, to);
        case SHORT -> CudaBuffer.copyFromHostShort(deviceId, address, (short[]) array, from, to);
      }
    } else {
      switch (type) {
        case BYTE -> CudaBuffer.copyToHostByte(deviceId, address, (byte[]) array, from, to);
        case CHAR -> CudaBuffer.copyToHostChar(deviceId, address, (char[]) array, from, to);
        case DOUBLE -> CudaBuffer.copyToHostDouble(deviceId, address, (double[]) array, from, to);
        case FLOAT -> CudaBuffer.copyToHostFloat(deviceId, address, (float[]) array, from, to);
        case INT -> CudaBuffer.copyToHostInt(deviceId, address, (int[]) array, from, to);
        case LONG -> CudaBuffer.copyToHostLong(deviceId, address, (long[]) array, from, to);
        case SHORT -> CudaBuffer.copyToHostShort(deviceId, address, (short[]) array, from, to);
      }
    }
  }

  static void copyBuffer(
      Direction direction,
      int deviceId,
      long address,
      ElementType type,
      Buffer buffer,
      int from,
      int to)
      throws CudaException {
    if (from == to) {
      return;
    }
    if (buffer.hasArray()) {
      int offset = buffer.arrayOffset();
      copyArray(direction, deviceId, address, type, buffer.array(), offset + from, offset + to);
    } else if (buffer.isDirect() && type.isLittleEndian(buffer)) {
      type.touch(buffer, from);
      try (ArenaHold open = new ArenaHold(buffer)) {
        if (direction == Direction.UPLOAD) {
          CudaBuffer.copyFromHostDirect(
              deviceId, address, buffer, (long) from * type.bytes, (long) to * type.bytes);
        } else {
          CudaBuffer.copyToHostDirect(
              deviceId, address, buffer, (long) from * type.bytes, (long) to * type.bytes);
        }
      }
    } else {
      copyByValue(direction, deviceId, address, type, buffer, from, to - from);
    }
  }

  private static void copyByValue(
      Direction direction,
      int deviceId,
      long address,
      ElementType type,
      Buffer buffer,
      int from,
      int count)
      throws CudaException {
    Buffer piece = type.allocate(Math.min(count, CONVERSION_BYTES / type.bytes));
    int done = 0;
    while (done < count) {
      int step = Math.min(count - done, piece.capacity());
      if (direction == Direction.UPLOAD) {
        type.copy(buffer, from + done, piece, 0, step);
      }
      copyArray(
          direction, deviceId, address + (long) done * type.bytes, type, piece.array(), 0, step);
      if (direction == Direction.DOWNLOAD) {
        type.copy(piece, 0, buffer, from + done, step);
      }
      done += step;
    }
  }
}
