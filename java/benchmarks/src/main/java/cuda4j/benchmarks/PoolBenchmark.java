package cuda4j.benchmarks;

import static java.util.concurrent.TimeUnit.MICROSECONDS;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import com.ibm.cuda.CudaBuffer;
import com.ibm.cuda.CudaDevice;
import com.ibm.cuda.CudaException;
import com.ibm.cuda.CudaMemoryPool;
import com.ibm.cuda.CudaStream;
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
import org.openjdk.jmh.annotations.Warmup;

/** Allocates and frees 16 MiB, plainly and from a pool. */
@BenchmarkMode(Mode.AverageTime)
@OutputTimeUnit(MICROSECONDS)
@Fork(1)
@Warmup(iterations = 3, time = 150, timeUnit = MILLISECONDS)
@Measurement(iterations = 5, time = 100, timeUnit = MILLISECONDS)
@State(Scope.Thread)
public class PoolBenchmark {
  private static final long BYTES = 16 << 20;

  private final CudaDevice device = new CudaDevice(0);
  private CudaStream stream;
  private CudaMemoryPool pool;

  @Setup
  public void open() throws CudaException {
    stream = new CudaStream(device, CudaStream.FLAG_NON_BLOCKING, 0);
    pool = new CudaMemoryPool(device);
  }

  @Benchmark
  public void plain() throws CudaException {
    new CudaBuffer(device, BYTES).close();
  }

  @Benchmark
  public void pooled() throws CudaException {
    pool.allocate(BYTES, stream).close();
  }

  @TearDown
  public void check() throws CudaException {
    try (var queue = stream;
        var memory = pool) {
      queue.synchronize();
      if (memory.getStatistics().usedBytes() != 0) {
        throw new AssertionError("the pool has " + memory.getStatistics());
      }
    }
  }
}
