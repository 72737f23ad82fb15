package cuda4j.tests.cpu;

import static cuda4j.tests.support.Adder.BYTES;
import static cuda4j.tests.support.CudaAssertions.assertRefused;
import static cuda4j.tests.support.OnStreams.newStream;

import com.ibm.cuda.CudaBuffer;
import com.ibm.cuda.CudaDevice;
import com.ibm.cuda.CudaException;
import com.ibm.cuda.CudaGraphBuilder;
import com.ibm.cuda.CudaMemoryPool;
import com.ibm.cuda.CudaStream;
import cuda4j.tests.support.Adder;
import cuda4j.tests.support.ChildJvm;
import cuda4j.tests.support.Gate;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Mistakes with pools and graphs that a GPU lets pass, or never returns from. */
class StreamOrderTest {
  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void pooledMemoryExistsOnlyBetweenItsAllocationAndItsFree(boolean early) throws Exception {
    new ChildJvm().setting("driver", "cpu").run(() -> useOutOfOrder(early));
  }

  private static void useOutOfOrder(boolean early) throws Exception {
    var device = new CudaDevice(0);
    Adder adder = Adder.load(device);
    CudaStream home = newStream(device);
    CudaStream stray = newStream(device);
    // The pool stays open, since closing the last buffer of a closed one waits for the device.
    var pool = new CudaMemoryPool(device);
    try (Gate gate = Gate.on(home)) {
      CudaBuffer pooled = pool.allocate(BYTES, home);
      CudaBuffer untracked = CudaBuffer.unsafeWrap(device, pooled.getAddress(), BYTES);
      pooled.close();
      if (!early) {
        gate.open();
        home.synchronize();
      }
      adder.add(stray, untracked, 1);
      assertRefused(
          CudaException.class,
          stray::synchronize,
          "256-byte stream-ordered allocation",
          early ? "yet to allocate" : "was freed");
    }
  }

  @Test
  void anEndlessLoopMeetsTheTimeLimit() throws Exception {
    new ChildJvm()
        .setting("driver", "cpu")
        .setting("cpu.timeout", "0.2")
        .run(
            () -> {
              var device = new CudaDevice(0);
              var builder = new CudaGraphBuilder(device);
              builder.whileTrue(builder.newCondition(true), body -> {});
              builder.build().launch(device.getDefaultStream());
              assertRefused(CudaException.class, device::synchronize, "LAUNCH_TIMEOUT", "loop");
            });
  }
}
