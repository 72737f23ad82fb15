package com.ibm.cuda.control;

import com.ibm.cuda.CudaException;
import com.ibm.cuda.CudaStream;
import com.ibm.cuda.internal.Access;
import com.ibm.cuda.internal.NativeHandle;
import com.ibm.cuda.internal.StreamState;
import java.util.Objects;

/**
 * Gives a resource of the program's own, such as another library's workspace, the life that
 * cuda4j's buffers have. It is closed once every reference to it is, no graph keeps it, and the
 * streams that use it have finished what was queued by then.
 */
public final class UserObject implements AutoCloseable {
  private final ResourceLease lease;
  private final NativeHandle reference;

  /**
   * Takes ownership of a resource.
   *
   * @param resource it is closed on one of cuda4j's threads, where CUDA may be called, and what
   *     that throws is logged
   */
  public UserObject(AutoCloseable resource) {
    this.lease = new ResourceLease(Objects.requireNonNull(resource, "resource"));
    this.reference = lease.newReference();
  }

  private UserObject(UserObject other) {
    this.lease = other.lease;
    this.reference = lease.newReference();
  }

  /**
   * Says that a stream's work needs the resource. If the stream is being captured, by cuda4j or by
   * another library, the graph and its copies keep it until they are closed, or updated not to need
   * it.
   *
   * @param stream the stream
   * @throws CudaException if its device cannot be used
   */
  public void useIn(CudaStream stream) throws CudaException {
    StreamState state = Access.get().state(stream);
    try (NativeHandle.Use open = reference.use();
        NativeHandle.Use queue = state.handle.use()) {
      lease.useIn(state);
    }
  }

  /** {@return another reference to the resource, which must be closed too} */
  public UserObject share() {
    try (NativeHandle.Use open = reference.use()) {
      return new UserObject(this);
    }
  }

  /**
   * Gives up this reference, without waiting.
   *
   * @throws CudaException if it cannot be released
   */
  @Override
  public void close() throws CudaException {
    reference.close();
  }
}
