package com.ibm.cuda;

import java.nio.Buffer;

/**
 * Keeps a direct buffer's memory from being freed. One that views a {@code MemorySegment} would
 * otherwise be freed when its arena closes, whoever is using it.
 */
final class ArenaHold implements AutoCloseable {
  private static final boolean HAS_ARENAS = Runtime.version().feature() >= 21;

  private final Buffer buffer;
  private final boolean holds;

  /** Throws as the buffer's own methods would if its arena is closed, or is another thread's. */
  ArenaHold(Buffer buffer) {
    this.buffer = buffer;
    this.holds = HAS_ARENAS && acquire(buffer);
  }

  @Override
  public void close() {
    if (holds) {
      release(buffer);
    }
  }

  /** False if the buffer belongs to no arena. */
  private static native boolean acquire(Buffer buffer);

  private static native void release(Buffer buffer);
}
