package cuda4j.benchmarks;

import static java.util.concurrent.TimeUnit.MICROSECONDS;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import com.ibm.cuda.CudaBuffer;
import com.ibm.cuda.CudaDevice;
import com.ibm.cuda.CudaException;
import com.ibm.cuda.CudaKernel;
import com.ibm.cuda.CudaModule;
import com.ibm.cuda.CudaStream;
import com.ibm.cuda.compiler.CudaCompiler;
import com.ibm.cuda.compiler.CudaSource;
import cuda4j.examples.Pipeline;
import java.util.List;
import java.util.stream.IntStream;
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

/** The pipeline example, beside the same work in one stream and each of its three stages alone. */
@BenchmarkMode(Mode.AverageTime)
@OutputTimeUnit(MICROSECONDS)
@Fork(1)
@Warmup(iterations = 3, time = 150, timeUnit = MILLISECONDS)
@Measurement(iterations = 5, time = 100, timeUnit = MILLISECONDS)
@State(Scope.Thread)
public class PipelineBenchmark {
  private static final int CHUNKS = 32;
  private static final int CHUNK_LENGTH = 2 << 20;
  private static final long CHUNK_BYTES = (long) CHUNK_LENGTH * Integer.BYTES;

  /** About as long as a chunk's copy takes on an H100, so that all three stages matter. */
  private static final int ROUNDS = 512;

  private CudaModule module;
  private CudaKernel kernel;
  private Pipeline pipeline;
  private CudaBuffer input;
  private CudaBuffer output;
  private CudaBuffer chunk;
  private CudaStream upload;
  private CudaStream compute;
  private CudaStream download;

  @Setup
  public void open() throws Exception {
    var device = new CudaDevice(0);
    module = CudaCompiler.load(device, CudaSource.ofResource(Pipeline.class, "scramble.cu"));
    kernel = new CudaKernel(module, "scramble");
    pipeline = new Pipeline(device, kernel, CHUNK_LENGTH, ROUNDS);
    input = CudaBuffer.pinned(device, CHUNKS * CHUNK_BYTES);
    output = CudaBuffer.pinned(device, input.getLength());
    chunk = new CudaBuffer(device, CHUNK_BYTES);
    upload = new CudaStream(device);
    compute = new CudaStream(device);
    download = new CudaStream(device);
    input.copyFrom(IntStream.range(0, CHUNKS * CHUNK_LENGTH).toArray());
  }

  @Benchmark
  public void overlapped() throws CudaException {
    pipeline.queue(input, output, upload, compute, download);
    download.synchronize();
  }

  @Benchmark
  public void inOneStream() throws CudaException {
    pipeline.queue(input, output, compute, compute, compute);
    compute.synchronize();
  }

  @Benchmark
  public void uploads() throws CudaException {
    for (int i = 0; i < CHUNKS; i++) {
      upload.copy(input.slice(i * CHUNK_BYTES, (i + 1) * CHUNK_BYTES), chunk);
    }
    upload.synchronize();
  }

  @Benchmark
  public void kernels() throws CudaException {
    var grid = kernel.gridFor(CHUNK_LENGTH).withStream(compute);
    for (int i = 0; i < CHUNKS; i++) {
      kernel.launch(grid, chunk, chunk, CHUNK_LENGTH, ROUNDS);
    }
    compute.synchronize();
  }

  @Benchmark
  public void downloads() throws CudaException {
    for (int i = 0; i < CHUNKS; i++) {
      download.copy(chunk, output.atOffset(i * CHUNK_BYTES));
    }
    download.synchronize();
  }

  @TearDown
  public void check() throws Exception {
    output.fillInt(0, output.getLength() / Integer.BYTES);
    overlapped();
    var results = output.asByteBuffer().asIntBuffer();
    for (int i = 0; i < results.capacity(); i += 1009) {
      if (results.get(i) != Pipeline.scramble(i, ROUNDS)) {
        throw new AssertionError("the pipeline and plain Java disagree at " + i);
      }
    }
    for (AutoCloseable each :
        List.of(pipeline, input, output, chunk, upload, compute, download, module)) {
      each.close();
    }
  }
}
