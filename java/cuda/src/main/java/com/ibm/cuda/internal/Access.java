package com.ibm.cuda.internal;

import com.ibm.cuda.CudaBuffer;
import com.ibm.cuda.CudaDevice;
import com.ibm.cuda.CudaEvent;
import com.ibm.cuda.CudaException;
import com.ibm.cuda.CudaModule;
import com.ibm.cuda.CudaStream;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The way from the module's other packages to what is inside the objects of {@code com.ibm.cuda}.
 */
public abstract class Access {
  private static volatile @Nullable Access instance;

  /** For the one subclass. */
  protected Access() {}

  /**
   * Precedes the making of any device.
   *
   * @param access the implementation
   */
  public static void install(Access access) {
    instance = access;
  }

  /** {@return the implementation, which is there once a device has been made} */
  public static Access get() {
    return Objects.requireNonNull(instance);
  }

  /**
   * Opens a stream up.
   *
   * @param stream the stream
   * @return its state
   */
  public abstract StreamState state(CudaStream stream);

  /**
   * Makes a stream.
   *
   * @param deviceId its device
   * @param stream a native stream
   * @return a stream that owns it
   */
  public abstract CudaStream stream(int deviceId, long stream);

  /**
   * Opens a buffer up.
   *
   * @param buffer the buffer, which may be a view of part of the result
   * @return its memory
   * @throws IllegalStateException if the buffer is closed
   */
  public abstract Allocation allocation(CudaBuffer buffer);

  /**
   * Opens an event up.
   *
   * @param event the event
   * @return its handle
   */
  public abstract NativeHandle handle(CudaEvent event);

  /**
   * Makes a buffer that is in no total of memory.
   *
   * @param allocation its memory
   * @param length its size in bytes
   * @return a buffer whose closing closes the allocation's handle
   */
  public abstract CudaBuffer uncounted(Allocation allocation, long length);

  /**
   * Makes a buffer over memory that something else has allocated.
   *
   * @param allocation the mapping of that memory
   * @param length its size in bytes
   * @return a buffer whose closing closes the allocation's handle
   */
  public final CudaBuffer borrowing(Allocation allocation, long length) {
    allocation.handle().holding(Ledger.Memory.BORROWED, length);
    return uncounted(allocation, length);
  }

  /**
   * Makes an event.
   *
   * @param device its device
   * @param event a native event
   * @return an event that owns it
   */
  public abstract CudaEvent event(CudaDevice device, long event);

  /**
   * Makes a view.
   *
   * @param allocation its memory
   * @param length its size in bytes
   * @return a buffer whose closing leaves the allocation open
   */
  public abstract CudaBuffer viewing(Allocation allocation, long length);

  /**
   * Gives a module its source.
   *
   * @param module a module that was just loaded
   * @param source what it was compiled from
   */
  public abstract void attach(CudaModule module, ModuleSource source);

  /**
   * Makes an exception for what the library itself refuses.
   *
   * @param code its code
   * @param explanation its message
   * @return the exception
   */
  public abstract CudaException refusal(int code, String explanation);
}
