package cuda4j.benchmarks;

import static java.util.concurrent.TimeUnit.MICROSECONDS;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import com.ibm.cuda.CudaBuffer;
import com.ibm.cuda.CudaDevice;
import com.ibm.cuda.CudaException;
import com.ibm.cuda.CudaKernel;
import com.ibm.cuda.CudaModule;
import com.ibm.cuda.compiler.CompileException;
import com.ibm.cuda.compiler.CompileOptions;
import com.ibm.cuda.compiler.CudaCompiler;
import com.ibm.cuda.compiler.CudaSource;
import cuda4j.examples.Edges;
import cuda4j.examples.Picture;
import cuda4j.examples.PlainJava;
import java.io.IOException;
import java.util.Arrays;
import java.util.Random;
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
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;
import org.openjdk.jmh.annotations.Warmup;

/** The example's kernels on 50 megapixels, from pixels in the heap to pixels in the heap. */
@BenchmarkMode(Mode.AverageTime)
@OutputTimeUnit(MICROSECONDS)
@Fork(1)
@Warmup(iterations = 2, time = 100, timeUnit = MILLISECONDS)
@Measurement(iterations = 7, time = 100, timeUnit = MILLISECONDS)
public class PictureBenchmark {
  private static final int WIDTH = 8660;
  private static final int HEIGHT = 5774;
  private static final int PIXELS = WIDTH * HEIGHT;
  private static final Picture PICTURE =
      new Picture(WIDTH, HEIGHT, new Random(1).ints(PIXELS).toArray());
  private static final byte[] EXPECTED = PlainJava.findEdges(PICTURE);

  @Benchmark
  public void cuda4j(WithCuda4j on) throws CudaException {
    var grid = Edges.tilesOver(PICTURE);
    on.colour.copyFrom(PICTURE.argb());
    on.blur.launch(grid, on.colour, on.blurred, WIDTH, HEIGHT);
    on.edges.launch(grid, on.blurred, on.result, WIDTH, HEIGHT);
    on.result.copyTo(on.pixels);
  }

  @Benchmark
  public void jcuda(WithJCuda on) {
    JCudaDriver.cuMemcpyHtoD(on.colour, Pointer.to(PICTURE.argb()), (long) PIXELS * Integer.BYTES);
    WithJCuda.launch(on.blur, on.colour, on.blurred);
    WithJCuda.launch(on.edges, on.blurred, on.result);
    JCudaDriver.cuMemcpyDtoH(Pointer.to(on.pixels), on.result, PIXELS);
  }

  /** The kernels and their memory in cuda4j. */
  @State(Scope.Thread)
  public static class WithCuda4j {
    private final byte[] pixels = new byte[PIXELS];
    private CudaModule module;
    private CudaKernel blur;
    private CudaKernel edges;
    private CudaBuffer colour;
    private CudaBuffer blurred;
    private CudaBuffer result;

    @Setup
    public void load() throws CompileException, CudaException, IOException {
      var device = new CudaDevice(0);
      module = new CudaModule(device, cubin());
      blur = new CudaKernel(module, "blur");
      edges = new CudaKernel(module, "edges");
      colour = new CudaBuffer(device, (long) PIXELS * Integer.BYTES);
      blurred = new CudaBuffer(device, PIXELS);
      result = new CudaBuffer(device, PIXELS);
    }

    @TearDown
    public void unload() throws CudaException {
      try (var first = colour;
          var second = blurred;
          var third = result;
          var code = module) {
        check(pixels);
      }
    }
  }

  /** The kernels and their memory in JCuda. */
  @State(Scope.Thread)
  public static class WithJCuda {
    private final byte[] pixels = new byte[PIXELS];
    private final CUdeviceptr colour = JCudaDevice.allocate((long) PIXELS * Integer.BYTES);
    private final CUdeviceptr blurred = JCudaDevice.allocate(PIXELS);
    private final CUdeviceptr result = JCudaDevice.allocate(PIXELS);
    private final CUmodule module = new CUmodule();
    private final CUfunction blur = new CUfunction();
    private final CUfunction edges = new CUfunction();

    @Setup
    public void load() throws CompileException, CudaException, IOException {
      JCudaDriver.cuModuleLoadData(module, cubin());
      JCudaDriver.cuModuleGetFunction(blur, module, "blur");
      JCudaDriver.cuModuleGetFunction(edges, module, "edges");
    }

    private static void launch(CUfunction kernel, CUdeviceptr in, CUdeviceptr out) {
      var grid = Edges.tilesOver(PICTURE);
      var arguments =
          Pointer.to(
              Pointer.to(in),
              Pointer.to(out),
              Pointer.to(new int[] {WIDTH}),
              Pointer.to(new int[] {HEIGHT}));
      JCudaDriver.cuLaunchKernel(
          kernel,
          grid.gridDimX,
          grid.gridDimY,
          1,
          grid.blockDimX,
          grid.blockDimY,
          1,
          0,
          null,
          arguments,
          null);
    }

    @TearDown
    public void unload() {
      Arrays.asList(colour, blurred, result).forEach(JCudaDriver::cuMemFree);
      JCudaDriver.cuModuleUnload(module);
      check(pixels);
    }
  }

  private static byte[] cubin() throws CompileException, CudaException, IOException {
    var source = CudaSource.ofResource(Edges.class, "edges.cu");
    return CudaCompiler.compile(new CudaDevice(0), source, CompileOptions.defaults()).toByteArray();
  }

  private static void check(byte[] pixels) {
    if (!Arrays.equals(pixels, EXPECTED)) {
      throw new AssertionError("the device and plain Java disagree");
    }
  }
}
