package cuda4j.benchmarks;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import com.ibm.cuda.CudaBuffer;
import com.ibm.cuda.CudaDevice;
import com.ibm.cuda.CudaException;
import com.ibm.cuda.CudaGrid;
import com.ibm.cuda.CudaKernel;
import com.ibm.cuda.CudaModule;
import com.ibm.cuda.compiler.CompileException;
import com.ibm.cuda.compiler.CompileOptions;
import com.ibm.cuda.compiler.CudaCompiler;
import com.ibm.cuda.compiler.CudaSource;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Random;
import org.jspecify.annotations.Nullable;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Fork;
import org.openjdk.jmh.annotations.Level;
import org.openjdk.jmh.annotations.Measurement;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;
import org.openjdk.jmh.annotations.Warmup;
import org.openjdk.jmh.infra.BenchmarkParams;

/**
 * Goes from CUDA C++ that uses CUB to a kernel that is ready to launch. A start is timed once in
 * each fresh JVM, so it pays for loading and linking the compiler's classes.
 */
@BenchmarkMode(Mode.SingleShotTime)
@OutputTimeUnit(MILLISECONDS)
// Or a fork would inherit the heap of the JVM that runs the benchmarks.
@Fork(
    value = 3,
    jvmArgs = {CompileBenchmark.NATIVE_ACCESS, CompileBenchmark.QUIET_JMH})
@Warmup(iterations = 0)
@Measurement(iterations = 1)
@State(Scope.Thread)
public class CompileBenchmark {
  static final String NATIVE_ACCESS = "--enable-native-access=ALL-UNNAMED";
  static final String QUIET_JMH = "-Dsun.misc.unsafe.memory.access=allow";

  private static final int THREADS = 128;
  private static final int KEYS = 1024;

  private final long salt = System.nanoTime();
  private Path cache;
  private CudaDevice device;
  private CudaBuffer keys;
  private @Nullable CudaModule module;

  /** The cache is empty. */
  @Benchmark
  public void coldStart() throws CompileException, CudaException, IOException {
    load();
  }

  /** Another process has filled the cache. */
  @Benchmark
  public void warmStart() throws CompileException, CudaException, IOException {
    load();
  }

  /** This JVM has loaded code before. */
  @Benchmark
  @Fork(
      value = 1,
      jvmArgs = {CompileBenchmark.NATIVE_ACCESS, CompileBenchmark.QUIET_JMH})
  @Warmup(iterations = 5)
  @Measurement(iterations = 15)
  public void warmAgain() throws CompileException, CudaException, IOException {
    load();
  }

  private void load() throws CompileException, CudaException, IOException {
    module = load(device, cache, salt);
    module.getFunction("sort");
  }

  private static CudaModule load(CudaDevice device, Path cache, long salt)
      throws CompileException, CudaException, IOException {
    CudaSource source = CudaSource.ofResource(CompileBenchmark.class, "sort.cu");
    return CudaCompiler.load(
        device, source, CompileOptions.defaults().withCache(cache).withDefine("SALT", salt));
  }

  @Setup
  public void prepare(BenchmarkParams params) throws CudaException, IOException {
    cache = Files.createTempDirectory("cuda4j-bench");
    device = new CudaDevice(0);
    keys = new CudaBuffer(device, (long) Integer.BYTES * KEYS);
    if (!params.getBenchmark().endsWith("coldStart")) {
      List<String> command = Programs.java(System.getProperty("java.home"), Filler.class);
      command.addAll(List.of(cache.toString(), Long.toString(salt)));
      Programs.run(command);
    }
  }

  @TearDown(Level.Iteration)
  public void checkAndUnload() throws CudaException {
    int[] expected = new Random(1).ints(KEYS).toArray();
    int[] sorted = new int[KEYS];
    keys.copyFrom(expected);
    try (CudaModule loaded = Objects.requireNonNull(module)) {
      new CudaKernel(loaded, "sort").launch(new CudaGrid(1, THREADS), keys);
      keys.copyTo(sorted);
    }
    Arrays.sort(expected);
    if (!Arrays.equals(sorted, expected)) {
      throw new AssertionError("the kernel did not sort");
    }
  }

  @TearDown
  public void cleanUp() throws CudaException, IOException {
    keys.close();
    try (var files = Files.walk(cache)) {
      for (Path file : files.sorted(Comparator.reverseOrder()).toList()) {
        Files.delete(file);
      }
    }
  }

  /** Fills the cache in the folder {@code args[0]}, for the salt {@code args[1]}. */
  static final class Filler {
    private Filler() {}

    public static void main(String[] args) throws CompileException, CudaException, IOException {
      load(new CudaDevice(0), Path.of(args[0]), Long.parseLong(args[1])).close();
    }
  }
}
