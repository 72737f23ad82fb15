package com.ibm.cuda.internal;

import com.ibm.cuda.CudaBuffer;
import com.ibm.cuda.CudaException;
import com.ibm.cuda.CudaStream;
import java.util.ArrayList;
import java.util.List;

/**
 * The queuing of one operation in a stream. What it {@link #use uses} cannot be released before it
 * is queued, is kept by a graph that captures it, and, if pooled, is not reused before it has run.
 */
public final class Work implements AutoCloseable {
  private final StreamState stream;
  private final List<NativeHandle.Use> uses = new ArrayList<>(4);

  /**
   * Starts an operation.
   *
   * @param stream where it will be queued
   * @throws IllegalStateException if the stream is closed
   */
  public Work(CudaStream stream) {
    this.stream = Access.get().state(stream);
    uses.add(this.stream.handle.use());
  }

  /** {@return the number of the stream's device} */
  public int device() {
    return stream.deviceId;
  }

  /** {@return the stream's handle, for a native method} */
  public long stream() {
    return stream.value;
  }

  /**
   * Declares a buffer that the operation reads or writes.
   *
   * @param buffer the buffer
   * @return its device address
   * @throws CudaException if the stream cannot be ordered after its allocation
   */
  public long use(CudaBuffer buffer) throws CudaException {
    use(Access.get().allocation(buffer));
    return buffer.getAddress();
  }

  /**
   * Declares memory that has no address, such as an array.
   *
   * @param memory the memory
   * @return its handle, for a native method
   * @throws CudaException if the stream cannot be ordered after its allocation
   */
  public long use(Allocation memory) throws CudaException {
    NativeHandle.Use use = memory.handle().use();
    uses.add(use);
    stream.track(memory);
    return use.value();
  }

  /**
   * Declares any other object that the operation needs.
   *
   * @param object an object whose release waits for the device, or that the driver keeps while it
   *     is needed
   * @return its handle, for a native method
   */
  public long use(NativeHandle object) {
    NativeHandle.Use use = object.use();
    uses.add(use);
    stream.track(object);
    return use.value();
  }

  @Override
  public void close() {
    uses.forEach(NativeHandle.Use::close);
  }
}
