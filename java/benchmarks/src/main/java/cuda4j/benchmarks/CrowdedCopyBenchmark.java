package cuda4j.benchmarks;

import static java.util.concurrent.TimeUnit.MICROSECONDS;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import com.ibm.cuda.CudaException;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Fork;
import org.openjdk.jmh.annotations.Measurement;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;
import org.openjdk.jmh.annotations.Threads;
import org.openjdk.jmh.annotations.Warmup;
import org.openjdk.jmh.infra.BenchmarkParams;

/**
 * Eight threads, each copying an array of its own. JCuda is left out: its threads starve each other
 * for seconds at a time, so a trial does not end.
 */
@BenchmarkMode(Mode.AverageTime)
@OutputTimeUnit(MICROSECONDS)
@Fork(1)
@Threads(8)
@Warmup(iterations = 2, time = 100, timeUnit = MILLISECONDS)
@Measurement(iterations = 5, time = 100, timeUnit = MILLISECONDS)
@State(Scope.Thread)
public class CrowdedCopyBenchmark {
  static final int KIBIBYTES = 16 << 10;

  private CopyTrial trial;

  @Setup
  public void fill(BenchmarkParams params) throws CudaException {
    trial = new CopyTrial(params, "array", KIBIBYTES);
  }

  @Benchmark
  public void toDevice() throws CudaException {
    trial.route.toDevice();
  }

  @Benchmark
  public void fromDevice() throws CudaException {
    trial.route.fromDevice();
  }

  @TearDown
  public void check() throws CudaException {
    trial.check();
  }
}
