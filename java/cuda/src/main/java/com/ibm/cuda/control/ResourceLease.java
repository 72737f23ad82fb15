package com.ibm.cuda.control;

import com.ibm.cuda.CudaException;
import com.ibm.cuda.internal.Allocation;
import com.ibm.cuda.internal.Callbacks;
import com.ibm.cuda.internal.Capture;
import com.ibm.cuda.internal.Log;
import com.ibm.cuda.internal.NativeHandle;
import com.ibm.cuda.internal.StreamState;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * The life of a {@link UserObject}'s resource. When its last reference goes, each stream that used
 * it gets a callback, and the last of those closes it.
 */
final class ResourceLease implements Allocation.Tracker, StreamState.Dependent {
  private final AutoCloseable resource;
  private final Set<StreamState> streams = new HashSet<>();
  private final AtomicInteger references = new AtomicInteger();

  /** One for each stream whose work may need the resource, and one for all the references. */
  private final AtomicInteger claims = new AtomicInteger(1);

  ResourceLease(AutoCloseable resource) {
    this.resource = resource;
  }

  NativeHandle newReference() {
    references.incrementAndGet();
    return new NativeHandle("user object", 0, 0, (device, value) -> dropReference());
  }

  /** The caller is using a reference and the stream. */
  void useIn(StreamState stream) throws CudaException {
    Capture capture = stream.capture();
    NativeHandle reference = newReference();
    NativeHandle.Use use = reference.use();
    reference.close();
    boolean keptByDriver = false;
    try {
      if (capture != null) {
        capturedBy(capture, reference);
        return;
      }
      keptByDriver = keepInCapture(stream.deviceId, stream.value, Callbacks.guard(use::close));
      if (!keptByDriver) {
        usedIn(stream);
      }
    } finally {
      if (!keptByDriver) {
        use.close();
      }
    }
  }

  @Override
  public synchronized void usedIn(StreamState stream) {
    if (streams.add(stream)) {
      claims.incrementAndGet();
      stream.dependents.add(this);
    }
  }

  @Override
  public void capturedBy(Capture capture, NativeHandle reference) {
    capture.holdings().keep(reference);
    capture.holdings().follow(this);
  }

  @Override
  public synchronized void streamEnding(StreamState stream) {
    if (!streams.remove(stream)) {
      return;
    }
    try {
      afterWork(stream.deviceId, stream.value, this::dropClaim);
    } catch (CudaException failure) {
      // A device that has faulted runs nothing more. Otherwise the resource may be in use.
      if (failure.isFatal()) {
        dropClaim();
      } else {
        Log.warn("cannot close a user object", failure);
      }
    }
    stream.dependents.remove(this);
  }

  private void dropReference() {
    if (references.decrementAndGet() > 0) {
      return;
    }
    for (StreamState stream : streams()) {
      Capture capture = stream.capture();
      if (capture == null) {
        streamEnding(stream);
      } else {
        capture.afterEnd(() -> streamEnding(stream));
      }
    }
    dropClaim();
  }

  private synchronized List<StreamState> streams() {
    return List.copyOf(streams);
  }

  private void dropClaim() {
    if (claims.decrementAndGet() == 0) {
      Callbacks.handOver(this::closeResource);
    }
  }

  private void closeResource() {
    try {
      resource.close();
    } catch (Exception failure) {
      Log.warn("cannot close a user object", failure);
    }
  }

  private static native void afterWork(int deviceId, long stream, Runnable release)
      throws CudaException;

  /** Tells whether another library is capturing the stream, whose graph then runs the code. */
  private static native boolean keepInCapture(int deviceId, long stream, Runnable release)
      throws CudaException;
}
