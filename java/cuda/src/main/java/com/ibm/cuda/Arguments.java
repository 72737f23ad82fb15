package com.ibm.cuda;

import java.nio.Buffer;
import java.util.Arrays;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A launch's arguments as the 8-byte words that the driver reads, with the kind of Java value that
 * each came from. A record or a tensor map takes as many words as it needs, and any other argument
 * one. An address always fills a word, so buffers are kept by word, whether or not they are inside
 * a record.
 */
final class Arguments {
  enum Kind {
    BOOLEAN,
    INTEGER,
    FLOAT,
    DOUBLE,
    BUFFER,
    NULL,
    OBJECT,
    RECORD
  }

  private final @Nullable Kind[] kinds;
  private long[] words;
  private @Nullable CudaBuffer[] buffers;

  /** Each argument's first word, and then the end. Null until one has needed a second word. */
  private int @Nullable [] starts;

  /** The layout of each argument that is a record. Null until there has been one. */
  private @Nullable StructLayout @Nullable [] layouts;

  /** The check that these values last passed, which a launch need not repeat. */
  @Nullable ArgumentCheck passed;

  Arguments(int count) {
    kinds = new Kind[count];
    words = new long[count];
    buffers = new CudaBuffer[count];
  }

  Arguments(Arguments other) {
    kinds = other.kinds.clone();
    words = other.words.clone();
    buffers = other.buffers.clone();
    starts = other.starts == null ? null : other.starts.clone();
    layouts = other.layouts == null ? null : other.layouts.clone();
  }

  /** Takes the values from an index on. */
  static Arguments of(@Nullable Object[] values, int first) {
    Arguments arguments = new Arguments(values.length - first);
    for (int index = first; index < values.length; index++) {
      arguments.setObject(index - first, values[index]);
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
    } else if (value instanceof Boolean truth) {
      setBoolean(index, truth);
    } else if (value instanceof Record record) {
      setRecord(index, record);
    } else if (value instanceof KernelArgument object) {
      setArgument(index, object);
    } else {
      boolean isHostMemory = value instanceof Buffer || value.getClass().isArray();
      throw new IllegalArgumentException(
          "argument "
              + index
              + " is a "
              + value.getClass().getTypeName()
              + ", which a kernel cannot take"
              + (isHostMemory ? "; copy it to a CudaBuffer, and pass that" : ""));
    }
  }

  void setBoolean(int index, boolean value) {
    set(index, Kind.BOOLEAN, value ? 1 : 0, null);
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
    } else {
      requireOpen(index, buffer);
      set(index, Kind.BUFFER, buffer.address, buffer);
    }
  }

  void setArgument(int index, KernelArgument object) {
    requireOpen(index, object.lifetime);
    int start = makeRoom(index, object.words.length);
    Arrays.fill(buffers, start, start + object.words.length, null);
    putArgument(start * Long.BYTES, object);
    kinds[index] = Kind.OBJECT;
  }

  /** A record that is refused halfway leaves its argument unset. */
  void setRecord(int index, Record record) {
    StructLayout layout = StructLayout.of(record.getClass());
    int count = (layout.size + Long.BYTES - 1) / Long.BYTES;
    int start = makeRoom(index, count);
    kinds[index] = null;
    Arrays.fill(words, start, start + count, 0);
    Arrays.fill(buffers, start, start + count, null);
    layout.write(record, this, start * Long.BYTES);
    if (layouts == null) {
      layouts = new StructLayout[kinds.length];
    }
    layouts[index] = layout;
    kinds[index] = Kind.RECORD;
  }

  /** Writes part of a record. Its alignment keeps it within one word. */
  void putBits(int offset, int bytes, long bits) {
    long low = bits & (-1L >>> (Long.SIZE - Byte.SIZE * bytes));
    words[offset / Long.BYTES] |= low << (Byte.SIZE * (offset % Long.BYTES));
  }

  /** Writes part of a record. */
  void putBuffer(int offset, @Nullable CudaBuffer buffer) {
    if (buffer != null) {
      int word = offset / Long.BYTES;
      requireOpen(indexOfWord(word), buffer);
      words[word] = buffer.address;
      buffers[word] = buffer;
    }
  }

  /** Writes an object by itself, or as part of a record. */
  void putArgument(int offset, KernelArgument object) {
    int word = offset / Long.BYTES;
    requireOpen(indexOfWord(word), object.lifetime);
    System.arraycopy(object.words, 0, words, word, object.words.length);
    buffers[word] = object.lifetime;
  }

  private static void requireOpen(int index, CudaBuffer buffer) {
    if (buffer.isClosed()) {
      throw new IllegalStateException(sayClosed(index, buffer));
    }
  }

  static String sayClosed(int index, CudaBuffer buffer) {
    // What stands for the life of a texture or a surface has no address.
    String noun = buffer.address == 0 ? buffer.allocation.handle().kind() : "buffer";
    return "the " + noun + " for parameter " + index + " is closed";
  }

  private void set(int index, Kind kind, long bits, @Nullable CudaBuffer buffer) {
    int word = makeRoom(index, 1);
    kinds[index] = kind;
    words[word] = bits;
    buffers[word] = buffer;
  }

  /** Gives an argument so many words, and returns the first. */
  private int makeRoom(int index, int count) {
    if (index < 0 || index >= kinds.length) {
      throw new IndexOutOfBoundsException(String.valueOf(index));
    }
    passed = null;
    int start = start(index);
    int end = start(index + 1);
    if (end - start != count) {
      moveFollowing(index, end, start + count);
    }
    return start;
  }

  private void moveFollowing(int index, int from, int to) {
    int following = words.length - from;
    long[] movedWords = Arrays.copyOf(words, to + following);
    @Nullable CudaBuffer[] movedBuffers = Arrays.copyOf(buffers, to + following);
    System.arraycopy(words, from, movedWords, to, following);
    System.arraycopy(buffers, from, movedBuffers, to, following);
    int[] movedStarts = new int[kinds.length + 1];
    Arrays.setAll(movedStarts, each -> start(each) + (each > index ? to - from : 0));
    words = movedWords;
    buffers = movedBuffers;
    starts = movedStarts;
  }

  private int start(int index) {
    return starts == null ? index : starts[index];
  }

  /** The argument that a word belongs to. */
  int indexOfWord(int word) {
    int index = 0;
    while (start(index + 1) <= word) {
      index++;
    }
    return index;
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
    return kinds.length;
  }

  @Nullable Kind kind(int index) {
    return kinds[index];
  }

  int wordCount(int index) {
    return start(index + 1) - start(index);
  }

  long firstWord(int index) {
    return words[start(index)];
  }

  /** For an argument of the kind {@link Kind#RECORD}. */
  StructLayout layout(int index) {
    return Objects.requireNonNull(Objects.requireNonNull(layouts)[index]);
  }

  long[] words() {
    return words;
  }

  int @Nullable [] starts() {
    return starts;
  }

  /** The buffer whose address each word holds, if any. */
  @Nullable CudaBuffer[] buffers() {
    return buffers;
  }
}
