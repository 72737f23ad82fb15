package com.ibm.cuda.internal;

import com.ibm.cuda.CudaException;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * A native object's handle or address, with a count of its users. Closing refuses new users at
 * once, and whoever leaves last releases the object. So a close never pulls it from under a call,
 * and neither waits for the other.
 *
 * <p>Every object is in the {@link Ledger} until it is released, unless it is {@link #unlisted}.
 */
public final class NativeHandle {
  private static final int CLOSED = 1;
  private static final int ONE_USER = 2;

  /** The native method that releases an object. */
  @FunctionalInterface
  public interface Release {
    /**
     * Releases the object.
     *
     * @param deviceId its device
     * @param value its handle or address
     * @throws CudaException if that fails
     */
    void release(int deviceId, long value) throws CudaException;
  }

  /** Keeps the object alive until it is closed, which must happen once for each {@link #use}. */
  public final class Use implements AutoCloseable {
    private Use() {}

    /** {@return the handle or address} */
    public long value() {
      return value;
    }

    @Override
    public void close() {
      leave();
    }
  }

  private final String kind;
  private final int deviceId;
  private final long value;
  private final Release release;
  private final AtomicInteger state = new AtomicInteger();
  // One serves every user, so that a launch allocates nothing.
  private final Use use = new Use();
  private final Ledger.Entry entry;

  /**
   * Takes ownership of an object.
   *
   * @param kind what to call it in messages
   * @param deviceId its device
   * @param value its handle or address
   * @param release how to release it
   */
  public NativeHandle(String kind, int deviceId, long value, Release release) {
    this.kind = kind;
    this.deviceId = deviceId;
    this.value = value;
    this.release = release;
    this.entry = Ledger.add(this, kind, deviceId);
  }

  /**
   * Takes the object off the list of live resources, since it is not the program's to close.
   *
   * @return this
   */
  public NativeHandle unlisted() {
    Ledger.remove(entry);
    return this;
  }

  /**
   * Says how much memory the object holds, for totals and reports.
   *
   * @param memory where that is
   * @param bytes its size
   * @return this
   */
  public NativeHandle holding(Ledger.Memory memory, long bytes) {
    Ledger.measure(entry, memory, bytes);
    return this;
  }

  /** {@return what to call the object in messages} */
  public String kind() {
    return kind;
  }

  /**
   * Starts a use of the object.
   *
   * @return the use, to be closed
   * @throws IllegalStateException if the object is closed
   */
  public Use use() {
    int seen;
    do {
      seen = state.get();
      if ((seen & CLOSED) != 0) {
        throw new IllegalStateException("the " + kind + " is closed");
      }
    } while (!state.compareAndSet(seen, seen + ONE_USER));
    return use;
  }

  /**
   * Adds a user that outlasts the caller's own use, even if the object has been closed meanwhile.
   */
  public void retain() {
    state.addAndGet(ONE_USER);
  }

  /** Ends one {@link #retain}. */
  public void leave() {
    if (state.addAndGet(-ONE_USER) == CLOSED) {
      releaseUnattended();
    }
  }

  private void releaseUnattended() {
    if (Callbacks.isInside()) {
      Callbacks.handOver(this::releaseUnattended);
      return;
    }
    try {
      releaseNow();
    } catch (CudaException failure) {
      Log.warn("cannot release a " + kind, failure);
    }
  }

  private void releaseNow() throws CudaException {
    Ledger.remove(entry);
    release.release(deviceId, value);
  }

  /** {@return whether {@link #close} has been called} */
  public boolean isClosed() {
    return (state.get() & CLOSED) != 0;
  }

  /**
   * Releases the object, now or when its last user leaves.
   *
   * @throws CudaException if releasing it now fails
   */
  public void close() throws CudaException {
    entry.closed = true;
    int seen;
    do {
      seen = state.get();
    } while (!state.compareAndSet(seen, seen | CLOSED));
    if (seen == 0 && Callbacks.isInside()) {
      releaseUnattended();
    } else if (seen == 0) {
      releaseNow();
    }
  }
}
