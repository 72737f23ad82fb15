package cuda4j.tests.api;

import static cuda4j.tests.support.CudaAssertions.assertCode;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.ibm.cuda.CudaBuffer;
import com.ibm.cuda.CudaError;
import com.ibm.cuda.CudaKernel;
import com.ibm.cuda.CudaStream;
import cuda4j.tests.support.Threads;
import cuda4j.tests.support.Warnings;
import java.lang.ref.WeakReference;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.FutureTask;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.function.Executable;

/** Java code that a stream calls. */
class CallbackTest extends OnDevice {
  @Test
  void callbacksRunOnceEachInOrder() throws Exception {
    CudaStream stream = own(new CudaStream(device));
    List<Integer> seen = new CopyOnWriteArrayList<>();
    List<Integer> expected = IntStream.range(0, 200).boxed().toList();
    for (int number : expected) {
      if (number % 3 == 0) {
        device.addCallback(() -> seen.add(number));
      } else {
        stream.addCallback(() -> seen.add(number));
      }
    }
    device.synchronize();
    assertEquals(expected, seen);
  }

  @Test
  void callbacksRunOnANamedDaemon() throws Exception {
    var thread = new CompletableFuture<Thread>();
    device.addCallback(() -> thread.complete(Thread.currentThread()));
    assertEquals("cuda4j-callback", thread.get().getName());
    assertTrue(thread.get().isDaemon());
  }

  @Test
  void aCallbackIsForgottenOnceItHasRun() throws Exception {
    var callback = new WeakReference<>(queueAndRun(() -> {}));
    Threads.collectUntil(() -> callback.refersTo(null));
  }

  @Test
  void whatACallbackThrowsIsReportedAndTheStreamGoesOn() throws Exception {
    try (Warnings warnings = Warnings.collect()) {
      device.addCallback(
          () -> {
            throw new IllegalStateException("thrown on purpose");
          });
      queueAndRun(() -> {});
      assertFalse(warnings.containing("thrown on purpose").isEmpty());
    }
    kernel("put_u32").launch(ONE_THREAD, out, 1);
    assertEquals(1, firstInt(out));
  }

  @Test
  void callingCudaFromACallbackThrowsInsteadOfDeadlocking() throws Exception {
    CudaKernel nothing = kernel("nothing");
    CudaStream stream = own(new CudaStream(device));
    for (Executable call :
        List.<Executable>of(
            device::synchronize,
            stream::synchronize,
            () -> new CudaBuffer(device, 4),
            () -> contents(out),
            () -> out.copyFrom(new byte[8]),
            () -> out.fillInt(1, 1),
            () -> nothing.launch(ONE_THREAD),
            () -> device.addCallback(() -> {}),
            () -> Ptx.load(device))) {
      queueAndRun(() -> assertCode(CudaError.NotPermitted, call, "callback"));
    }
    assertEquals(0, firstInt(out));
  }

  /** Brings back what the body throws, and returns the object that the library was given. */
  private Runnable queueAndRun(Runnable body) throws Exception {
    var task = new FutureTask<Void>(body, null);
    device.addCallback(task);
    task.get();
    device.synchronize();
    return task;
  }
}
