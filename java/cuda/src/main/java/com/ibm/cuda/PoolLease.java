package com.ibm.cuda;

import com.ibm.cuda.internal.Allocation;
import com.ibm.cuda.internal.Callbacks;
import com.ibm.cuda.internal.Capture;
import com.ibm.cuda.internal.Log;
import com.ibm.cuda.internal.NativeHandle;
import com.ibm.cuda.internal.StreamState;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The life of one pooled allocation, which begins and ends in its home stream. Any other stream
 * that uses it first waits for the home stream, and the home stream waits for that one before the
 * memory goes back to the pool.
 */
final class PoolLease implements Allocation.Tracker, StreamState.Dependent {
  private final StreamState home;
  private final long address;
  private final List<StreamState> guests = new ArrayList<>(0);

  /** A guest's work could not be waited for, so the memory must never be used again. */
  private boolean unordered;

  private PoolLease(StreamState home, long address) {
    this.home = home;
    this.address = address;
  }

  /**
   * Takes ownership of memory that was just allocated in {@code home}, which the caller is using.
   */
  static Allocation of(StreamState home, long address) {
    home.handle.retain();
    PoolLease lease = new PoolLease(home, address);
    NativeHandle handle =
        new NativeHandle("buffer", home.deviceId, address, (device, value) -> lease.end());
    return new Allocation(home.deviceId, CudaBuffer.Kind.DEVICE, address, 0, handle, lease);
  }

  @Override
  public void usedIn(StreamState stream) throws CudaException {
    if (stream != home) {
      Callbacks.refuseInside();
      admit(stream);
    }
  }

  private synchronized void admit(StreamState guest) throws CudaException {
    if (!guests.contains(guest)) {
      home.refuseInCapture("use a pooled buffer outside the stream that allocated it");
      follow(guest, home);
      guests.add(guest);
      guest.dependents.add(this);
    }
  }

  @Override
  public void capturedBy(Capture capture, NativeHandle handle) {
    capture.holdings().keep(handle);
    capture.holdings().follow(this);
  }

  @Override
  public synchronized void streamEnding(StreamState guest) {
    if (guests.remove(guest)) {
      outlast(guest);
    }
  }

  private void end() {
    Capture capture = freeUnlessCaptured();
    if (capture != null) {
      capture.afterEnd(this::end);
    } else {
      home.handle.leave();
    }
  }

  /** Returns the capture that is in the way, if there is one. */
  private synchronized @Nullable Capture freeUnlessCaptured() {
    Capture capture = home.capture();
    for (StreamState guest : guests) {
      capture = capture != null ? capture : guest.capture();
    }
    if (capture == null) {
      guests.forEach(this::outlast);
      try {
        if (!unordered) {
          CudaMemoryPool.free(address);
        }
      } catch (CudaException failure) {
        Log.warn("cannot return a buffer to its pool", failure);
      }
      guests.forEach(guest -> guest.dependents.remove(this));
      guests.clear();
    }
    return capture;
  }

  /** Puts the free after a guest's work: by a wait in the home stream, or else by waiting here. */
  private void outlast(StreamState guest) {
    try {
      // In a capture, a wait that was queued now would go into the graph.
      if (home.capture() == null) {
        follow(home, guest);
        return;
      }
    } catch (CudaException | InternalError failure) {
      Log.warn("cannot order two streams, so one is waited for", failure);
    }
    try {
      CudaStream.synchronize(guest.deviceId, guest.value);
    } catch (CudaException failure) {
      if (!failure.isFatal()) {
        unordered = true;
        Log.warn("cannot return a buffer to its pool", failure);
      }
    }
  }

  /**
   * After a fatal error nothing runs, so there is nothing to order, and closing must go on working.
   */
  private static void follow(StreamState later, StreamState earlier) throws CudaException {
    try {
      CudaStream.follow(later.deviceId, later.value, earlier.deviceId, earlier.value);
    } catch (CudaException failure) {
      if (!failure.isFatal()) {
        throw failure;
      }
    }
  }
}
