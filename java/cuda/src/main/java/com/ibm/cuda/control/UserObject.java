package com.ibm.cuda.control;

import com.ibm.cuda.CudaDevice;
import com.ibm.cuda.CudaException;
import com.ibm.cuda.CudaStream;
import com.ibm.cuda.internal.Callbacks;
import com.ibm.cuda.internal.Log;
import com.ibm.cuda.internal.NativeHandle;
import com.ibm.cuda.internal.Work;
import java.util.Objects;

/**
 * Gives a resource of the program's own, such as another library's workspace, the life that
 * cuda4j's buffers have. It is closed once every reference to it is, no graph keeps it, and the
 * device has finished the work that was queued by then.
 */
public final class UserObject implements AutoCloseable {
  private static final String KIND = "user object";

  private final int deviceId;
  private final NativeHandle handle;

  /**
   * Takes ownership of a resource.
   *
   * @param device where the work that needs it runs
   * @param resource it is closed on one of cuda4j's threads, and what that throws is logged
   */
  public UserObject(CudaDevice device, AutoCloseable resource) {
    this(device.getDeviceId(), closing(device, Objects.requireNonNull(resource, "resource")));
  }

  private UserObject(int deviceId, NativeHandle.Release release) {
    this.deviceId = deviceId;
    this.handle = new NativeHandle(KIND, deviceId, 0, release);
  }

  private static NativeHandle.Release closing(CudaDevice device, AutoCloseable resource) {
    return (deviceId, value) -> Callbacks.handOver(() -> closeWhenIdle(device, resource));
  }

  private static void closeWhenIdle(CudaDevice device, AutoCloseable resource) {
    try {
      try {
        device.synchronize();
      } catch (CudaException failure) {
        // A device that has faulted runs nothing more. Otherwise the resource may be in use.
        if (!failure.isFatal()) {
          throw failure;
        }
      }
      resource.close();
    } catch (Exception failure) {
      Log.warn("cannot close a " + KIND, failure);
    }
  }

  /**
   * Says that the work being queued in a stream needs the resource. If the stream is being
   * captured, the graph and its copies keep it until they are closed, or updated not to need it.
   *
   * @param stream a stream of the object's device
   * @throws IllegalArgumentException if it is another device's
   */
  public void useIn(CudaStream stream) {
    try (Work work = new Work(stream)) {
      if (work.device() != deviceId) {
        throw new IllegalArgumentException(
            "the object is on device " + deviceId + " and the stream on device " + work.device());
      }
      work.use(handle);
    }
  }

  /** {@return another reference to the resource, which must be closed too} */
  public UserObject share() {
    NativeHandle.Use use = handle.use();
    return new UserObject(deviceId, (device, value) -> use.close());
  }

  /**
   * Gives up this reference, without waiting.
   *
   * @throws CudaException never in this implementation
   */
  @Override
  public void close() throws CudaException {
    handle.close();
  }
}
