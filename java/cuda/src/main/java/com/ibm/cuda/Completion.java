package com.ibm.cuda;

import com.ibm.cuda.internal.Callbacks;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * Futures for work on a device. No thread waits meanwhile: a callback says when to look at the
 * outcome.
 */
final class Completion {
  private Completion() {}

  static CompletableFuture<@Nullable Void> of(CudaStream stream) {
    stream.state.refuseInCapture("ask for a future");
    CompletableFuture<@Nullable Void> future = new CompletableFuture<>();
    try {
      CudaEvent marker = new CudaEvent(stream.getDevice(), CudaEvent.FLAG_DISABLE_TIMING);
      try {
        CompletableFuture<@Nullable Void> called = new CompletableFuture<>();
        stream.addCallback(() -> called.complete(null));
        // The marker follows the callback, so that the stream is idle by the time the future says
        // so.
        marker.record(stream);
        var unused = called.thenRunAsync(() -> settle(future, marker), Callbacks::handOver);
      } catch (Throwable failure) {
        marker.close();
        throw failure;
      }
    } catch (CudaException failure) {
      future.completeExceptionally(failure);
    }
    return future;
  }

  static CompletableFuture<@Nullable Void> of(CudaEvent event, CudaDevice device) {
    try (CudaStream follower = new CudaStream(device, CudaStream.FLAG_NON_BLOCKING, 0)) {
      follower.waitFor(event);
      return of(follower);
    } catch (CudaException failure) {
      return CompletableFuture.failedFuture(failure);
    }
  }

  /** The work is over, so the wait is only a way to get its error. */
  private static void settle(CompletableFuture<@Nullable Void> future, CudaEvent marker) {
    try (marker) {
      marker.synchronize();
    } catch (CudaException | RuntimeException | Error failure) {
      future.completeExceptionally(failure);
    }
    future.complete(null);
  }
}
