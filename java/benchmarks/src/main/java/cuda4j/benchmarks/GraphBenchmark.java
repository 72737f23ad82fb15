package cuda4j.benchmarks;

import static java.util.concurrent.TimeUnit.MICROSECONDS;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import com.ibm.cuda.CudaBuffer;
import com.ibm.cuda.CudaDevice;
import com.ibm.cuda.CudaException;
import com.ibm.cuda.CudaGraph;
import com.ibm.cuda.CudaGrid;
import com.ibm.cuda.CudaKernel;
import com.ibm.cuda.CudaModule;
import com.ibm.cuda.CudaStream;
import java.io.IOException;
import java.util.Arrays;
import java.util.stream.IntStream;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Fork;
import org.openjdk.jmh.annotations.Measurement;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;
import org.openjdk.jmh.annotations.Warmup;

/** Runs 100 small kernels and waits for them: launched one by one, and as a graph. */
@BenchmarkMode(Mode.AverageTime)
@OutputTimeUnit(MICROSECONDS)
@Fork(1)
@Warmup(iterations = 3, time = 150, timeUnit = MILLISECONDS)
@Measurement(iterations = 5, time = 100, timeUnit = MILLISECONDS)
@State(Scope.Thread)
public class GraphBenchmark {
  private static final int KERNELS = 100;

  /** Each kernel stores one number: its own, or one more than the previous kernel stored. */
  @Param({"store", "increment"})
  public String kernel;

  private final CudaDevice device = new CudaDevice(0);
  private final CudaKernel.Parameters[] steps = new CudaKernel.Parameters[KERNELS];
  private CudaStream stream;
  private CudaModule module;
  private CudaKernel step;
  private CudaBuffer numbers;
  private CudaGraph graph;

  @Setup
  public void open() throws CudaException, IOException {
    stream = new CudaStream(device, CudaStream.FLAG_NON_BLOCKING, 0);
    module = new CudaModule(device, Resources.read("steps.ptx"));
    step = new CudaKernel(module, kernel);
    numbers = new CudaBuffer(device, (KERNELS + 1L) * Integer.BYTES);
    Arrays.setAll(steps, i -> new CudaKernel.Parameters(numbers, i + 1));
    graph = CudaGraph.capture(device, this::queueKernels);
    stream.fillInt(numbers, 0);
  }

  private void queueKernels(CudaStream queue) throws CudaException {
    var grid = new CudaGrid(1, 1, queue);
    for (var arguments : steps) {
      step.launch(grid, arguments);
    }
  }

  @Benchmark
  public void oneByOne() throws CudaException {
    queueKernels(stream);
    stream.synchronize();
  }

  @Benchmark
  public void asGraph() throws CudaException {
    graph.launch(stream);
    stream.synchronize();
  }

  @TearDown
  public void check() throws CudaException {
    var result = new int[KERNELS + 1];
    try (var queue = stream;
        var code = module;
        var stored = numbers;
        var replayed = graph) {
      stored.copyTo(result);
    }
    if (!Arrays.equals(result, IntStream.rangeClosed(0, KERNELS).toArray())) {
      throw new AssertionError("the kernels stored " + Arrays.toString(result));
    }
  }
}
