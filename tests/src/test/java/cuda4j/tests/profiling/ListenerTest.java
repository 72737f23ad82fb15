package cuda4j.tests.profiling;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import com.ibm.cuda.CudaBuffer;
import com.ibm.cuda.CudaException;
import com.ibm.cuda.profiling.CallListener;
import com.ibm.cuda.profiling.CudaRange;
import com.ibm.cuda.profiling.TraceRecord.Call;
import cuda4j.tests.support.OnStreams;
import cuda4j.tests.support.Warnings;
import java.util.ArrayList;
import java.util.Base64;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;
import org.junit.jupiter.api.Test;

final class ListenerTest extends OnStreams {
  @Test
  void hearsOfCallsWhileItIsOpen() throws Exception {
    var heard = new LinkedBlockingQueue<Call>();
    try (var listener = CallListener.start(heard::add)) {
      adder.add(stream, out, 1);
      assertThat(heard.take().getKernel()).hasValue("sum");
      stream.synchronize();
    }
    stream.getPriority();
    assertThat(heard).extracting(Call::getName).containsExactly("cuStreamSynchronize");
  }

  @Test
  void mayThrowAndUseCudaWithoutHearingOfItself() throws Exception {
    var sizes = new ArrayList<Object>();
    try (var warnings = Warnings.collect()) {
      try (var listener =
          CallListener.start(
              call -> {
                sizes.add(call.getParameters().get("bytes"));
                try {
                  new CudaBuffer(device, 99).close();
                } catch (CudaException failure) {
                  sizes.add(failure);
                }
                throw new AssertionError("on purpose");
              })) {
        own(new CudaBuffer(device, 1));
        own(new CudaBuffer(device, 2));
      }
      assertThat(sizes).containsExactly(1L, 2L);
      assertThat(warnings.containing("on purpose")).hasSize(1);
    }
  }

  @Test
  void oneThatIsStuckHoldsNothingUpAndCountsWhatItMisses() throws Exception {
    var stuck = new CompletableFuture<Call>();
    var freed = new CompletableFuture<Boolean>();
    own(() -> freed.complete(true));
    try (var listener =
        CallListener.start(
            call -> {
              stuck.complete(call);
              freed.join();
            })) {
      stream.getPriority();
      stuck.get(20, SECONDS);
      // Names that do not compress fill the listener's queue soonest.
      var random = new Random(7);
      byte[] noise = new byte[750];
      for (int i = 0; i < 50_000 && listener.getDroppedCount() == 0; i++) {
        random.nextBytes(noise);
        CudaRange.open(Base64.getEncoder().encodeToString(noise)).close();
      }
      adder.add(stream, out, 3);
      assertAll(3, out);
      assertThat(listener.getDroppedCount()).isPositive();
    }
  }

  @Test
  void callsThatAreAbandonedOnClosingCountAsDropped() throws Exception {
    var deliverer = new CompletableFuture<Thread>();
    var freed = new CompletableFuture<Boolean>();
    var listener =
        CallListener.start(
            call -> {
              deliverer.complete(Thread.currentThread());
              freed.join();
            });
    try (listener) {
      for (int i = 0; i < 5; i++) {
        stream.getPriority();
      }
    } finally {
      freed.complete(true);
    }
    deliverer.get(20, SECONDS).join();
    assertThat(listener.getDroppedCount()).isEqualTo(4);
  }
}
