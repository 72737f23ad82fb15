package com.ibm.cuda;

import org.jspecify.annotations.Nullable;

/**
 * A launch's arguments: for each, the 8-byte slot that the driver reads, and what Java value it
 * came from.
 */
final class Arguments {
  enum Kind {
    INTEGER,
    FLOAT,
    DOUBLE,
    BUFFER,
    NULL
  }

  private final long[] slots;
  private final @Nullable Kind[] kinds;
  private final @Nullable CudaBuffer[] buffers;

  Arguments(int count) {
    slots = new long[count];
    kinds = new Kind[count];
    buffers = new CudaBuffer[count];
  }

  Arguments(Arguments other) {
    slots = other.slots.clone();
    kinds = other.kinds.clone();
    buffers = other.buffers.clone();
  }

  static Arguments of(@Nullable Object[] values) {
    Arguments arguments = new Arguments(values.length);
    for (int index = 0; index < values.length; index++) {
      arguments.setObject(index, values[index]);
    }
    return arguments;
  }

  private void setObject(int index, @Nullable Object value) {
    if (value == null || value instanceof CudaBuffer) {
      setBuffer(index, (CudaBuffer) value);
    } else if (value instanceof Integer
        || value instanceof Long
        || value instanceof Short
        || value instanceof Byte) {
      setInteger(index, ((Number) value).longValue());
    } else if (value instanceof Float number) {
      setFloat(index, number);
    } else if (value instanceof Double number) {
      setDouble(index, number);
    } else if (value instanceof Character character) {
      setInteger(index, character);
    } else {
      throw new IllegalArgumentException(
          "argument "
              + index
              + " is a "
              + value.getClass().getTypeName()
              + ", which a kernel cannot take");
    }
  }

  void setInteger(int index, long value) {
    set(index, Kind.INTEGER, value, null);
  }

  void setFloat(int index, float value) {
    set(index, Kind.FLOAT, Float.floatToRawIntBits(value), null);
  }

  void setDouble(int index, double value) {
    set(index, Kind.DOUBLE, Double.doubleToRawLongBits(value), null);
  }

  void setBuffer(int index, @Nullable CudaBuffer buffer) {
    if (buffer == null) {
      set(index, Kind.NULL, 0, null);
    } else if (buffer.isClosed()) {
      throw new IllegalStateException("the buffer for parameter " + index + " is closed");
    } else {
      set(index, Kind.BUFFER, buffer.address, buffer);
    }
  }

  private void set(int index, Kind kind, long slot, @Nullable CudaBuffer buffer) {
    if (index < 0 || index >= slots.length) {
      throw new IndexOutOfBoundsException(String.valueOf(index));
    }
    slots[index] = slot;
    kinds[index] = kind;
    buffers[index] = buffer;
  }

  /** The lowest index without a value, or -1. */
  int firstUnset() {
    for (int index = 0; index < kinds.length; index++) {
      if (kinds[index] == null) {
        return index;
      }
    }
    return -1;
  }

  int count() {
    return slots.length;
  }

  long[] slots() {
    return slots;
  }

  @Nullable Kind kind(int index) {
    return kinds[index];
  }

  @Nullable CudaBuffer buffer(int index) {
    return buffers[index];
  }
}
