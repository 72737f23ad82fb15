package cuda4j.benchmarks;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.util.concurrent.TimeUnit.MICROSECONDS;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import com.ibm.cuda.CudaBuffer;
import com.ibm.cuda.CudaException;
import com.ibm.cuda.CudaGrid;
import com.ibm.cuda.CudaKernel;
import com.ibm.cuda.CudaModule;
import java.io.IOException;
import java.util.Arrays;
import java.util.Objects;
import jcuda.Pointer;
import jcuda.driver.CUfunction;
import jcuda.driver.CUmodule;
import jcuda.driver.JCudaDriver;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Fork;
import org.openjdk.jmh.annotations.Measurement;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.OperationsPerInvocation;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;
import org.openjdk.jmh.annotations.Warmup;

/** Launches a tiny kernel of four arguments many times, and then waits for the device. */
@BenchmarkMode(Mode.AverageTime)
@OutputTimeUnit(MICROSECONDS)
@OperationsPerInvocation(LaunchBenchmark.BATCH)
@Fork(1)
@Warmup(iterations = 4, time = 200, timeUnit = MILLISECONDS)
@Measurement(iterations = 7, time = 150, timeUnit = MILLISECONDS)
public class LaunchBenchmark {
  /** Long enough to hide the final wait, and too short to fill the driver's queue. */
  static final int BATCH = 500;

  private static final float[] INPUT = {1, 2, 3, 4};
  private static final float FACTOR = 2.5f;
  private static final float[] OUTPUT = {2.5f, 5, 7.5f, 10};
  private static final int THREADS = 32;

  interface Scale {
    void run(CudaGrid grid, CudaBuffer out, CudaBuffer in, float factor, int count)
        throws CudaException;
  }

  /** Checked against the kernel's signature, with reused parameters. */
  @Benchmark
  public void cuda4j(Cuda4jLaunch state) throws CudaException {
    for (int i = 0; i < BATCH; i++) {
      state.kernel.launch(state.grid, state.parameters);
    }
    state.out.device.synchronize();
  }

  /** Checked, with the arguments boxed for each launch. */
  @Benchmark
  public void cuda4jVarargs(Cuda4jLaunch state) throws CudaException {
    for (int i = 0; i < BATCH; i++) {
      state.kernel.launch(state.grid, state.out.buffer, state.in.buffer, FACTOR, INPUT.length);
    }
    state.out.device.synchronize();
  }

  /** Checked, through an interface that the kernel is bound to. */
  @Benchmark
  public void cuda4jTyped(Cuda4jLaunch state) throws CudaException {
    for (int i = 0; i < BATCH; i++) {
      state.scale.run(state.grid, state.out.buffer, state.in.buffer, FACTOR, INPUT.length);
    }
    state.out.device.synchronize();
  }

  /** The usual way with JCuda: the pointers to the arguments are built for each launch. */
  @Benchmark
  public void jcuda(JCudaLaunch state) {
    for (int i = 0; i < BATCH; i++) {
      state.launch(state.buildParameters());
    }
    JCudaDriver.cuCtxSynchronize();
  }

  /** JCuda at its quickest: the pointers are built once. */
  @Benchmark
  public void jcudaReused(JCudaLaunch state) {
    for (int i = 0; i < BATCH; i++) {
      state.launch(state.parameters);
    }
    JCudaDriver.cuCtxSynchronize();
  }

  /** The kernel and its arguments in cuda4j. */
  @State(Scope.Thread)
  public static class Cuda4jLaunch {
    private final CudaGrid grid = new CudaGrid(1, THREADS);
    private DeviceArray.Cuda4j in;
    private DeviceArray.Cuda4j out;
    private CudaModule module;
    private CudaKernel kernel;
    private CudaKernel.Parameters parameters;
    private Scale scale;

    @Setup
    public void load() throws CudaException, IOException {
      in = new DeviceArray.Cuda4j(INPUT.length);
      out = new DeviceArray.Cuda4j(INPUT.length);
      in.copyFrom(INPUT);
      module = new CudaModule(out.device, ptx());
      kernel = new CudaKernel(module, "scale");
      scale = kernel.bind(Scale.class);
      parameters = new CudaKernel.Parameters(out.buffer, in.buffer, FACTOR, INPUT.length);
    }

    @TearDown
    public void unload() throws CudaException {
      checkAndFree(in, out);
      module.close();
    }
  }

  /** The kernel and its arguments in JCuda. */
  @State(Scope.Thread)
  public static class JCudaLaunch {
    private final CUmodule module = new CUmodule();
    private final CUfunction kernel = new CUfunction();
    private DeviceArray.JCuda in;
    private DeviceArray.JCuda out;
    private Pointer parameters;

    @Setup
    public void load() throws CudaException, IOException {
      in = new DeviceArray.JCuda(INPUT.length);
      out = new DeviceArray.JCuda(INPUT.length);
      in.copyFrom(INPUT);
      JCudaDriver.cuModuleLoadData(module, new String(ptx(), US_ASCII));
      JCudaDriver.cuModuleGetFunction(kernel, module, "scale");
      parameters = buildParameters();
    }

    private Pointer buildParameters() {
      return Pointer.to(
          Pointer.to(out.address),
          Pointer.to(in.address),
          Pointer.to(new float[] {FACTOR}),
          Pointer.to(new int[] {INPUT.length}));
    }

    private void launch(Pointer arguments) {
      JCudaDriver.cuLaunchKernel(kernel, 1, 1, 1, THREADS, 1, 1, 0, null, arguments, null);
    }

    @TearDown
    public void unload() throws CudaException {
      checkAndFree(in, out);
      JCudaDriver.cuModuleUnload(module);
    }
  }

  private static byte[] ptx() throws IOException {
    try (var in = Objects.requireNonNull(LaunchBenchmark.class.getResourceAsStream("scale.ptx"))) {
      return in.readAllBytes();
    }
  }

  private static void checkAndFree(DeviceArray in, DeviceArray out) throws CudaException {
    var result = new float[OUTPUT.length];
    out.copyTo(result);
    in.free();
    out.free();
    if (!Arrays.equals(result, OUTPUT)) {
      throw new AssertionError("the kernel wrote " + Arrays.toString(result));
    }
  }
}
