package com.ibm.cuda.internal;

import com.ibm.cuda.CudaException;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * A stream as the library sees it. Whatever queues work first tells the stream what that work uses.
 */
public final class StreamState {
  /** The handle by which the natives mean a device's default stream. */
  public static final long DEFAULT_HANDLE = 0;

  private static final Map<Integer, StreamState> DEFAULTS = new ConcurrentHashMap<>();

  /** Something that still depends on the work in a stream. */
  public interface Dependent {
    /**
     * Precedes the release of the stream, which can still be used.
     *
     * @param stream the stream
     * @throws CudaException if the device cannot be used
     */
    void streamEnding(StreamState stream) throws CudaException;
  }

  /** The stream's device. */
  public final int deviceId;

  /** What keeps the stream alive. */
  public final NativeHandle handle;

  /**
   * The native handle, good while {@link #handle} is in use or a dependent has yet to hear of the
   * end.
   */
  public final long value;

  /** Who must hear of the stream's end. */
  public final Set<Dependent> dependents = ConcurrentHashMap.newKeySet(0);

  /** Whether it keeps a partition alive, in which the kernels captured from it will run. */
  public volatile boolean inPartition;

  volatile @Nullable Capture capture;

  /**
   * Takes ownership of a stream.
   *
   * @param deviceId its device
   * @param value its native handle
   * @param destroy how to release it
   */
  public StreamState(int deviceId, long value, NativeHandle.Release destroy) {
    this.deviceId = deviceId;
    this.value = value;
    this.handle =
        new NativeHandle(
            "stream",
            deviceId,
            value,
            (device, stream) -> {
              try {
                for (Dependent dependent : dependents) {
                  dependent.streamEnding(this);
                }
              } finally {
                destroy.release(device, stream);
              }
            });
    if (value == DEFAULT_HANDLE) {
      handle.unlisted();
    }
  }

  /**
   * Finds a default stream.
   *
   * @param deviceId its device
   * @return the same object for the same device; its handle is never closed
   */
  public static StreamState defaultOf(int deviceId) {
    return DEFAULTS.computeIfAbsent(
        deviceId, id -> new StreamState(id, DEFAULT_HANDLE, (device, stream) -> {}));
  }

  /** {@return the capture that this stream is part of, if any} */
  public @Nullable Capture capture() {
    return capture;
  }

  /**
   * Refuses what works only in its own device's streams, if this is not one.
   *
   * @param device the number of that device
   * @param noun what to call the object
   * @throws IllegalArgumentException if the stream is another device's
   */
  public void checkOn(int device, String noun) {
    if (device != deviceId) {
      throw new IllegalArgumentException(
          "the " + noun + " is on device " + device + " and the stream on device " + deviceId);
    }
  }

  /**
   * Refuses what would ruin a capture.
   *
   * @param operation what is being attempted, in words that follow "cannot"
   * @throws IllegalStateException if the stream is being captured
   */
  public void refuseInCapture(String operation) {
    if (capture != null) {
      throw new IllegalStateException(
          "cannot " + operation + " while the stream is being captured into a graph");
    }
  }

  /**
   * Precedes work that needs an object whose release waits for the device, such as a module.
   *
   * @param object an object that the caller is using
   */
  public void track(NativeHandle object) {
    Capture current = capture;
    if (current != null) {
      current.holdings().keep(object);
    }
  }

  /**
   * Precedes work on some memory.
   *
   * @param memory memory that the caller is using
   * @throws CudaException if this stream cannot be ordered after its allocation
   */
  public void track(Allocation memory) throws CudaException {
    Allocation.Tracker tracker = memory.tracker();
    Capture current = capture;
    if (tracker == null) {
      track(memory.handle());
      return;
    }
    tracker.checkStream(this);
    if (current == null) {
      tracker.usedIn(this);
    } else {
      tracker.capturedBy(current, memory.handle());
    }
  }
}
