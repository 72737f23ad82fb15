package cuda4j.tests.support;

import static org.junit.jupiter.api.Assertions.assertFalse;

import com.ibm.cuda.CudaDevice;
import com.ibm.cuda.CudaException;
import com.ibm.cuda.CudaStream;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/**
 * Holds a stream busy, with a callback that waits, until it is opened or closed.
 *
 * <p>A real driver runs callbacks on one thread, and may wait for the whole device when it loads,
 * allocates or frees. So hold one gate at a time, and make what the test needs beforehand. A gate
 * that is never opened gives way by itself and fails the test, instead of hanging the device.
 */
public final class Gate implements AutoCloseable {
  private static final int PATIENCE_SECONDS = 20;

  /** Completes with whether the gate had to give way. */
  private final CompletableFuture<Boolean> opened =
      new CompletableFuture<Boolean>().completeOnTimeout(true, PATIENCE_SECONDS, TimeUnit.SECONDS);

  private Gate() {}

  /** Holds up the work queued on a stream from now on. */
  public static Gate on(CudaStream stream) throws CudaException {
    var gate = new Gate();
    stream.addCallback(gate.opened::join);
    return gate;
  }

  /** Holds up the device's default stream. */
  public static Gate on(CudaDevice device) throws CudaException {
    var gate = new Gate();
    device.addCallback(gate.opened::join);
    return gate;
  }

  /** Lets the stream go on. */
  public void open() {
    opened.complete(false);
  }

  /** Opens from another thread after a delay, for a test that is about to block. */
  public void openAfter(long milliseconds) {
    CompletableFuture.delayedExecutor(milliseconds, TimeUnit.MILLISECONDS, Runnable::run)
        .execute(this::open);
  }

  /** Whether the stream has been let go. */
  public boolean isOpen() {
    return opened.isDone();
  }

  @Override
  public void close() {
    open();
    assertFalse(opened.join(), "a call waited for a stream that the test was holding");
  }
}
