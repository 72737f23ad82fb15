package cuda4j.tests.profiling;

import static org.assertj.core.api.Assertions.assertThat;

import com.ibm.cuda.CudaBuffer;
import com.ibm.cuda.CudaGrid;
import com.ibm.cuda.CudaKernel;
import com.ibm.cuda.CudaMemoryPool;
import com.ibm.cuda.profiling.Advice;
import com.ibm.cuda.profiling.Advice.Kind;
import com.ibm.cuda.profiling.Profile;
import cuda4j.tests.support.OnStreams;
import java.util.List;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;

/** Each mistake is named when it is made, and not once it has been put right. */
final class AdviceTest extends OnStreams {
  private static String about(Kind kind, int repeats, Profile.Block<Exception> step)
      throws Exception {
    try (var recording = Profile.start()) {
      for (int i = 0; i < repeats; i++) {
        step.run();
      }
      List<Advice> advice = recording.stop().getAdvice();
      return advice.stream()
          .filter(each -> each.getKind() == kind)
          .map(Advice::toString)
          .collect(Collectors.joining());
    }
  }

  @Test
  void tinyCopies() throws Exception {
    var large = own(new CudaBuffer(device, 1 << 16));
    assertThat(about(Kind.TINY_COPIES, 50, () -> out.copyFrom(new int[3])))
        .contains("50 of 50", "12 bytes on average");
    assertThat(about(Kind.TINY_COPIES, 50, () -> large.copyFrom(new byte[1 << 16]))).isEmpty();
  }

  @Test
  void aWaitAfterEveryLaunch() throws Exception {
    Profile.Block<Exception> launch = () -> adder.add(stream, out, 1);
    Profile.Block<Exception> launchAndWait =
        () -> {
          launch.run();
          stream.synchronize();
        };
    assertThat(about(Kind.WAIT_AFTER_EVERY_LAUNCH, 30, launchAndWait)).contains("30 of 30");
    assertThat(about(Kind.WAIT_AFTER_EVERY_LAUNCH, 30, launch)).isEmpty();
  }

  @Test
  void allocationInALoop() throws Exception {
    var pool = own(new CudaMemoryPool(device));
    Kind kind = Kind.ALLOCATION_IN_A_LOOP;
    assertThat(about(kind, 30, () -> new CudaBuffer(device, 4096).close())).contains("29 times");
    assertThat(about(kind, 30, () -> pool.allocate(4096, stream).close())).isEmpty();
    assertThat(about(kind, 30, () -> own(new CudaBuffer(device, 4096)))).isEmpty();
  }

  @Test
  void lowOccupancy() throws Exception {
    var spin = new CudaKernel(own(Traces.loadSpin(device)), Traces.SPIN);
    Kind kind = Kind.LOW_OCCUPANCY;
    assertThat(about(kind, 1, () -> spin.launch(new CudaGrid(64, 2), out, 20_000)))
        .contains("ns::spin", "A block has 2 threads");
    assertThat(about(kind, 1, () -> spin.launch(new CudaGrid(1, 128), out, 20_000)))
        .contains("Its grid has 1 of the");
    assertThat(about(kind, 1, () -> spin.launch(spin.residentGrid(), out, 2000))).isEmpty();
  }
}
