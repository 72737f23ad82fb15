package com.ibm.cuda;

import com.ibm.cuda.internal.Log;
import com.ibm.cuda.internal.NativeHandle;
import java.util.Objects;

/**
 * A queue of work on one device. Work in one stream runs in order, and work in different streams
 * may overlap.
 */
public final class CudaStream implements AutoCloseable {
  /** The stream waits for, and holds up, the device's default stream. */
  public static final int FLAG_DEFAULT = 0;

  /** The stream is not ordered against the default stream. */
  public static final int FLAG_NON_BLOCKING = 1;

  /** The handle by which the natives mean a device's default stream. */
  static final long DEFAULT_HANDLE = 0;

  final int deviceId;
  final NativeHandle handle;

  /**
   * Creates a stream with {@link #FLAG_DEFAULT} and the default priority.
   *
   * @param device where its work runs
   * @throws CudaException if the device cannot be used
   */
  public CudaStream(CudaDevice device) throws CudaException {
    this(device.getDeviceId(), create(device.getDeviceId()));
  }

  /**
   * Creates a stream.
   *
   * @param device where its work runs
   * @param flags {@link #FLAG_DEFAULT} or {@link #FLAG_NON_BLOCKING}
   * @param priority lower is more urgent; it is clamped to the device's range
   * @throws CudaException if the flags are unknown or the device cannot be used
   */
  public CudaStream(CudaDevice device, int flags, int priority) throws CudaException {
    this(device.getDeviceId(), createWithPriority(device.getDeviceId(), flags, priority));
  }

  private CudaStream(int deviceId, long handle) {
    this.deviceId = deviceId;
    this.handle = new NativeHandle("stream", deviceId, handle, CudaStream::destroy);
  }

  /**
   * Runs a callback on a thread of the driver's once the work queued so far has finished or failed.
   * Later work waits for it. A CUDA call inside it gives {@link CudaError#NotPermitted}, and what
   * it throws is logged.
   *
   * @param callback what to run
   * @throws CudaException if it cannot be queued
   */
  public void addCallback(Runnable callback) throws CudaException {
    Runnable reporting = reportingFailure(callback);
    try (NativeHandle.Use stream = handle.use()) {
      CudaDevice.addCallback(deviceId, stream.value(), reporting);
    }
  }

  static Runnable reportingFailure(Runnable callback) {
    Objects.requireNonNull(callback, "callback");
    return () -> {
      try {
        callback.run();
      } catch (Throwable thrown) {
        Log.warn("a stream callback threw an exception", thrown);
      }
    };
  }

  /**
   * Releases the stream without waiting. Work already queued still runs.
   *
   * @throws CudaException if it cannot be released
   */
  @Override
  public void close() throws CudaException {
    handle.close();
  }

  /**
   * Gives the stream's flags.
   *
   * @return {@link #FLAG_DEFAULT} or {@link #FLAG_NON_BLOCKING}
   * @throws CudaException if the device cannot be used
   */
  public int getFlags() throws CudaException {
    try (NativeHandle.Use stream = handle.use()) {
      return getFlags(deviceId, stream.value());
    }
  }

  /**
   * Gives the stream's priority.
   *
   * @return the priority in effect; lower is more urgent
   * @throws CudaException if the device cannot be used
   */
  public int getPriority() throws CudaException {
    try (NativeHandle.Use stream = handle.use()) {
      return getPriority(deviceId, stream.value());
    }
  }

  /**
   * Asks, without waiting, whether the stream is idle.
   *
   * @return {@link CudaError#Success} if it is, {@link CudaError#NotReady} if not, or the code of
   *     an error
   */
  public int query() {
    try (NativeHandle.Use stream = handle.use()) {
      return query(deviceId, stream.value());
    }
  }

  /**
   * Waits for the work queued so far.
   *
   * @throws CudaException if that work failed
   */
  public void synchronize() throws CudaException {
    try (NativeHandle.Use stream = handle.use()) {
      synchronize(deviceId, stream.value());
    }
  }

  /**
   * Makes later work in this stream wait for an event. The caller does not wait.
   *
   * @param event the event, as it was last recorded; it may be another device's
   * @throws CudaException if the wait cannot be queued
   */
  public void waitFor(CudaEvent event) throws CudaException {
    try (NativeHandle.Use awaited = event.handle.use();
        NativeHandle.Use stream = handle.use()) {
      waitFor(deviceId, stream.value(), awaited.value());
    }
  }

  private static native long create(int deviceId) throws CudaException;

  private static native long createWithPriority(int deviceId, int flags, int priority)
      throws CudaException;

  private static native void destroy(int deviceId, long stream) throws CudaException;

  private static native int getFlags(int deviceId, long stream) throws CudaException;

  private static native int getPriority(int deviceId, long stream) throws CudaException;

  private static native int query(int deviceId, long stream);

  private static native void synchronize(int deviceId, long stream) throws CudaException;

  private static native void waitFor(int deviceId, long stream, long event) throws CudaException;
}
