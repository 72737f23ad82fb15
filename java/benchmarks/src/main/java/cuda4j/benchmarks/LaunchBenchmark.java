package cuda4j.benchmarks;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.util.concurrent.TimeUnit.MICROSECONDS;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import com.ibm.cuda.CudaBuffer;
import com.ibm.cuda.CudaDevice;
import com.ibm.cuda.CudaException;
import com.ibm.cuda.CudaGrid;
import com.ibm.cuda.CudaKernel;
import com.ibm.cuda.CudaModule;
import com.ibm.cuda.CudaStream;
import java.io.IOException;
import java.util.Arrays;
import jcuda.Pointer;
import jcuda.driver.CUdeviceptr;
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
import org.openjdk.jmh.annotations.Threads;
import org.openjdk.jmh.annotations.Warmup;

/** Launches a tiny kernel of four arguments many times, and then waits for the device. */
@BenchmarkMode(Mode.AverageTime)
@OutputTimeUnit(MICROSECONDS)
@OperationsPerInvocation(LaunchBenchmark.BATCH)
// A first touch of the heap costs a page fault, which a program in its stride does not pay.
@Fork(
    value = 1,
    jvmArgsAppend = {"-Xms256m", "-Xmx256m", "-XX:+AlwaysPreTouch"})
@Warmup(iterations = 3, time = 150, timeUnit = MILLISECONDS)
@Measurement(iterations = 7, time = 80, timeUnit = MILLISECONDS)
public class LaunchBenchmark {
  /** Long enough to hide the final wait, and too short to fill the driver's queue. */
  static final int BATCH = 500;

  private static final float[] INPUT = {1, 2, 3, 4};
  private static final float FACTOR = 2.5f;
  private static final float[] OUTPUT = {2.5f, 5, 7.5f, 10};
  private static final long BYTES = 4 * Float.BYTES;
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
    state.device.synchronize();
  }

  /** Checked, with the arguments boxed for each launch. */
  @Benchmark
  public void cuda4jVarargs(Cuda4jLaunch state) throws CudaException {
    for (int i = 0; i < BATCH; i++) {
      state.kernel.launch(state.grid, state.out, state.in, FACTOR, INPUT.length);
    }
    state.device.synchronize();
  }

  /** Checked, through an interface that the kernel is bound to. */
  @Benchmark
  public void cuda4jTyped(Cuda4jLaunch state) throws CudaException {
    for (int i = 0; i < BATCH; i++) {
      state.scale.run(state.grid, state.out, state.in, FACTOR, INPUT.length);
    }
    state.device.synchronize();
  }

  /** Eight threads launch one kernel, each in a stream of its own. */
  @Benchmark
  @Threads(8)
  public void cuda4jFromThreads(Cuda4jLaunch state) throws CudaException {
    var grid = state.grid.withStream(state.stream);
    for (int i = 0; i < BATCH; i++) {
      state.kernel.launch(grid, state.parameters);
    }
    state.stream.synchronize();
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

  /** The module that every thread shares. */
  @State(Scope.Benchmark)
  public static class Cuda4jModule {
    private CudaModule module;

    @Setup
    public void load() throws CudaException, IOException {
      module = new CudaModule(new CudaDevice(0), Resources.read("scale.ptx"));
    }

    @TearDown
    public void unload() throws CudaException {
      module.close();
    }
  }

  /** The kernel and its arguments in cuda4j. */
  @State(Scope.Thread)
  public static class Cuda4jLaunch {
    private final CudaDevice device = new CudaDevice(0);
    private final CudaGrid grid = new CudaGrid(1, THREADS);
    private CudaStream stream;
    private CudaBuffer in;
    private CudaBuffer out;
    private CudaKernel kernel;
    private CudaKernel.Parameters parameters;
    private Scale scale;

    @Setup
    public void load(Cuda4jModule shared) throws CudaException {
      stream = new CudaStream(device);
      in = new CudaBuffer(device, BYTES);
      out = new CudaBuffer(device, BYTES);
      in.copyFrom(INPUT);
      out.fillByte((byte) 0, BYTES);
      kernel = new CudaKernel(shared.module, "scale");
      scale = kernel.bind(Scale.class);
      parameters = new CudaKernel.Parameters(out, in, FACTOR, INPUT.length);
    }

    @TearDown
    public void unload() throws CudaException {
      var result = new float[OUTPUT.length];
      out.copyTo(result);
      in.close();
      out.close();
      stream.close();
      check(result);
    }
  }

  /** The kernel and its arguments in JCuda. */
  @State(Scope.Thread)
  public static class JCudaLaunch {
    private final CUmodule module = new CUmodule();
    private final CUfunction kernel = new CUfunction();
    private final CUdeviceptr in = JCudaDevice.allocate(BYTES);
    private final CUdeviceptr out = JCudaDevice.allocate(BYTES);
    private Pointer parameters;

    @Setup
    public void load() throws IOException {
      JCudaDriver.cuMemcpyHtoD(in, Pointer.to(INPUT), BYTES);
      JCudaDriver.cuModuleLoadData(module, new String(Resources.read("scale.ptx"), US_ASCII));
      JCudaDriver.cuModuleGetFunction(kernel, module, "scale");
      parameters = buildParameters();
    }

    private Pointer buildParameters() {
      return Pointer.to(
          Pointer.to(out),
          Pointer.to(in),
          Pointer.to(new float[] {FACTOR}),
          Pointer.to(new int[] {INPUT.length}));
    }

    private void launch(Pointer arguments) {
      JCudaDriver.cuLaunchKernel(kernel, 1, 1, 1, THREADS, 1, 1, 0, null, arguments, null);
    }

    @TearDown
    public void unload() {
      var result = new float[OUTPUT.length];
      JCudaDriver.cuMemcpyDtoH(Pointer.to(result), out, BYTES);
      JCudaDriver.cuMemFree(in);
      JCudaDriver.cuMemFree(out);
      JCudaDriver.cuModuleUnload(module);
      check(result);
    }
  }

  private static void check(float[] result) {
    if (!Arrays.equals(result, OUTPUT)) {
      throw new AssertionError("the kernel wrote " + Arrays.toString(result));
    }
  }
}
