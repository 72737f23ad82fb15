package cuda4j.benchmarks.tracing;

import com.ibm.cuda.CudaBuffer;
import com.ibm.cuda.CudaDevice;
import com.ibm.cuda.CudaEvent;
import com.ibm.cuda.CudaKernel;
import com.ibm.cuda.compiler.CudaCompiler;
import com.ibm.cuda.compiler.CudaSource;
import com.ibm.cuda.profiling.Profile;
import cuda4j.benchmarks.Median;
import cuda4j.examples.Pipeline;
import java.util.Locale;
import java.util.concurrent.Callable;

/** Compares a profile's kernel times with those of the program's own events, untraced. */
public final class Agreement implements Callable<String> {
  private static final int REPEATS = 21;

  @Override
  public String call() throws Exception {
    var device = new CudaDevice(0);
    int length = device.isCpu() ? 1 << 6 : 1 << 21;
    var rows = new StringBuilder();
    try (var module =
            CudaCompiler.load(device, CudaSource.ofResource(Pipeline.class, "scramble.cu"));
        var values = new CudaBuffer(device, (long) length * Integer.BYTES);
        var before = new CudaEvent(device);
        var after = new CudaEvent(device)) {
      var kernel = new CudaKernel(module, "scramble");
      for (int rounds : new int[] {400, 1600, 16_000}) {
        Profile.Block<Exception> launch =
            () -> kernel.launch(kernel.gridFor(length), values, values, length, rounds);
        double[] byEvents = new double[REPEATS];
        for (int i = 0; i < REPEATS; i++) {
          // Behind another kernel, the first event does not also time the launch.
          launch.run();
          before.record(device);
          launch.run();
          after.record(device);
          after.synchronize();
          byEvents[i] = after.elapsedTimeSince(before) * 1e3;
        }
        Profile profile =
            Profile.of(
                () -> {
                  for (int i = 0; i < REPEATS; i++) {
                    launch.run();
                  }
                });
        double expected = Median.of(byEvents);
        double traced =
            Median.of(
                profile
                    .tasks()
                    .mapToDouble(task -> (double) task.getDurationNanos() / 1e3)
                    .toArray());
        String timer = profile.toString().lines().findFirst().orElseThrow();
        rows.append(
            String.format(
                Locale.ROOT,
                "%-34s%12.1f%12.1f%+11.1f%%%n",
                timer,
                expected,
                traced,
                100 * (traced / expected - 1)));
      }
    }
    return rows.toString();
  }
}
