package cuda4j.benchmarks;

import static java.util.concurrent.TimeUnit.MICROSECONDS;

import com.ibm.cuda.CudaBuffer;
import com.ibm.cuda.CudaDevice;
import com.ibm.cuda.CudaException;
import com.ibm.cuda.CudaKernel;
import com.ibm.cuda.CudaModule;
import com.ibm.cuda.compiler.CompileException;
import com.ibm.cuda.compiler.CudaCompiler;
import com.ibm.cuda.compiler.CudaSource;
import cuda4j.examples.Edges;
import cuda4j.examples.Picture;
import cuda4j.examples.PlainJava;
import java.io.IOException;
import java.util.Arrays;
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

/** The example on its 1920 by 1080 picture: its kernels on the CPU device, and its plain Java. */
@BenchmarkMode(Mode.AverageTime)
@OutputTimeUnit(MICROSECONDS)
@Fork(
    value = 1,
    jvmArgsAppend = {"-Dcuda4j.driver=cpu", "-Djava.awt.headless=true"})
@Warmup(iterations = 2, time = 1)
@Measurement(iterations = 5, time = 1)
public class EdgesBenchmark {
  private static final Picture PICTURE = Picture.sunflower();

  @Benchmark
  public byte[] plainJava() {
    return PlainJava.findEdges(PICTURE);
  }

  @Benchmark
  public void cpuDevice(Kernels on) throws CudaException {
    var grid = Edges.tilesOver(PICTURE);
    on.blur.launch(grid, on.colour, on.blurred, PICTURE.width(), PICTURE.height());
    on.edges.launch(grid, on.blurred, on.result, PICTURE.width(), PICTURE.height());
    on.device.synchronize();
  }

  /** The compiled kernels, and the picture on the device. */
  @State(Scope.Thread)
  public static class Kernels {
    private final CudaDevice device = new CudaDevice(0);
    private CudaModule module;
    private CudaKernel blur;
    private CudaKernel edges;
    private CudaBuffer colour;
    private CudaBuffer blurred;
    private CudaBuffer result;

    @Setup
    public void load() throws CompileException, CudaException, IOException {
      module = CudaCompiler.load(device, CudaSource.ofResource(Edges.class, "edges.cu"));
      blur = new CudaKernel(module, "blur");
      edges = new CudaKernel(module, "edges");
      colour = new CudaBuffer(device, (long) PICTURE.argb().length * Integer.BYTES);
      blurred = new CudaBuffer(device, PICTURE.argb().length);
      result = new CudaBuffer(device, PICTURE.argb().length);
      colour.copyFrom(PICTURE.argb());
    }

    @TearDown
    public void check() throws CudaException {
      var pixels = new byte[PICTURE.argb().length];
      result.copyTo(pixels);
      result.close();
      blurred.close();
      colour.close();
      module.close();
      if (!Arrays.equals(pixels, PlainJava.findEdges(PICTURE))) {
        throw new AssertionError("the device and plain Java disagree");
      }
    }
  }
}
