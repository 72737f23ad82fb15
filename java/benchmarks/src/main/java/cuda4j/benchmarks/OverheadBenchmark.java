package cuda4j.benchmarks;

import static java.util.concurrent.TimeUnit.MICROSECONDS;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import com.ibm.cuda.CudaBuffer;
import com.ibm.cuda.CudaDevice;
import com.ibm.cuda.CudaException;
import com.ibm.cuda.CudaGraph;
import com.ibm.cuda.CudaGrid;
import com.ibm.cuda.CudaKernel;
import com.ibm.cuda.CudaMemoryPool;
import com.ibm.cuda.CudaModule;
import com.ibm.cuda.CudaStream;
import java.io.IOException;
import java.util.Objects;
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

/** The two overheads that pools and graphs remove, each beside the plain way. */
@BenchmarkMode(Mode.AverageTime)
@OutputTimeUnit(MICROSECONDS)
@Fork(1)
@Warmup(iterations = 3, time = 150, timeUnit = MILLISECONDS)
@Measurement(iterations = 5, time = 100, timeUnit = MILLISECONDS)
@State(Scope.Thread)
public class OverheadBenchmark {
  private static final long BYTES = 16 << 20;
  private static final int KERNELS = 100;

  private final CudaDevice device = new CudaDevice(0);
  private CudaStream stream;
  private CudaMemoryPool pool;
  private CudaModule module;
  private CudaKernel scale;
  private CudaBuffer value;
  private CudaKernel.Parameters doubling;
  private CudaGraph graph;

  @Setup
  public void open() throws CudaException, IOException {
    stream = new CudaStream(device, CudaStream.FLAG_NON_BLOCKING, 0);
    pool = new CudaMemoryPool(device);
    module =
        new CudaModule(device, Objects.requireNonNull(getClass().getResourceAsStream("scale.ptx")));
    scale = new CudaKernel(module, "scale");
    value = new CudaBuffer(device, Float.BYTES);
    doubling = new CudaKernel.Parameters(value, value, 2f, 1);
    graph = CudaGraph.capture(device, this::queueKernels);
  }

  private void queueKernels(CudaStream queue) throws CudaException {
    var grid = new CudaGrid(1, 32, queue);
    for (int i = 0; i < KERNELS; i++) {
      scale.launch(grid, doubling);
    }
  }

  @Benchmark
  public void allocatePlain() throws CudaException {
    new CudaBuffer(device, BYTES).close();
  }

  @Benchmark
  public void allocatePooled() throws CudaException {
    pool.allocate(BYTES, stream).close();
  }

  @Benchmark
  public void launchOneByOne() throws CudaException {
    queueKernels(stream);
    stream.synchronize();
  }

  @Benchmark
  public void launchAsGraph() throws CudaException {
    graph.launch(stream);
    stream.synchronize();
  }

  @TearDown
  public void check() throws CudaException {
    stream.fillFloat(value, 1);
    launchAsGraph();
    var result = new float[1];
    value.copyTo(result);
    if (result[0] != Math.scalb(1f, KERNELS) || pool.getStatistics().usedBytes() != 0) {
      throw new AssertionError(
          "the graph gave " + result[0] + ", and the pool has " + pool.getStatistics());
    }
  }
}
