package com.ibm.cuda.texture;

import com.ibm.cuda.CudaBuffer;
import com.ibm.cuda.CudaException;
import com.ibm.cuda.internal.Access;
import com.ibm.cuda.internal.Allocation;
import com.ibm.cuda.internal.Capture;
import com.ibm.cuda.internal.NativeHandle;
import com.ibm.cuda.internal.StreamState;

/**
 * The life of a texture or a surface. It keeps the memory behind it, and a use of it is a use of
 * that memory.
 */
final class Lens implements Allocation.Tracker {
  /** A native method from one handle to another number. */
  interface Call {
    long with(long handle) throws CudaException;
  }

  /** What launches hold. Closing it closes the texture or surface. */
  final CudaBuffer lifetime;

  /** What a kernel receives. */
  final long value;

  private final String noun;
  private final Allocation memory;

  /** {@code create} gets the handle of the memory, and the others that of its result. */
  Lens(String noun, Allocation memory, Call create, Call valueOf, NativeHandle.Release destroy)
      throws CudaException {
    this.noun = noun;
    this.memory = memory;
    long object;
    try (NativeHandle.Use open = memory.handle().use()) {
      object = create.with(open.value());
      memory.handle().retain();
    }
    value = valueOf.with(object);
    NativeHandle handle =
        new NativeHandle(
            noun,
            memory.deviceId(),
            object,
            (deviceId, released) -> {
              try {
                destroy.release(deviceId, released);
              } finally {
                memory.handle().leave();
              }
            });
    lifetime =
        Access.get()
            .uncounted(new Allocation(memory.deviceId(), memory.kind(), 0, 0, handle, this), 0);
  }

  @Override
  public void checkStream(StreamState stream) {
    stream.checkOn(memory.deviceId(), noun);
  }

  @Override
  public void usedIn(StreamState stream) throws CudaException {
    stream.track(memory);
  }

  @Override
  public void capturedBy(Capture capture, NativeHandle handle) {
    Allocation.Tracker tracker = memory.tracker();
    if (tracker != null) {
      tracker.capturedBy(capture, memory.handle());
    }
    capture.holdings().keep(handle);
  }
}
