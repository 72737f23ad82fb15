package cuda4j.benchmarks.tracing;

import com.ibm.cuda.CudaBuffer;
import com.ibm.cuda.CudaDevice;
import com.ibm.cuda.CudaException;
import com.ibm.cuda.CudaGrid;
import com.ibm.cuda.CudaKernel;
import com.ibm.cuda.CudaModule;
import java.io.IOException;
import java.util.Objects;
import java.util.concurrent.Callable;

/** Batches of a tiny kernel. It uses nothing of tracing, so it runs on a build that has none. */
public final class Launches implements Callable<Double> {
  /** Long enough to hide the final wait, and too short to fill the driver's queue. */
  static final int BATCH = 500;

  private final CudaDevice device = new CudaDevice(0);
  private final CudaGrid grid = new CudaGrid(1, 32);
  private final CudaBuffer out = new CudaBuffer(device, Float.BYTES);
  private final CudaKernel kernel;
  private final CudaKernel.Parameters parameters;

  /** Loads the kernel, and checks its result. */
  public Launches() throws CudaException, IOException {
    var ptx =
        Objects.requireNonNull(Launches.class.getResourceAsStream("/cuda4j/benchmarks/scale.ptx"));
    kernel = new CudaKernel(new CudaModule(device, ptx), "scale");
    var in = new CudaBuffer(device, Float.BYTES);
    parameters = new CudaKernel.Parameters(out, in, 2.5f, 1);
    float[] value = {4};
    in.copyFrom(value);
    kernel.launch(grid, parameters);
    out.copyTo(value);
    if (value[0] != 10) {
      throw new AssertionError("the kernel wrote " + value[0]);
    }
  }

  /** Runs a batch, and gives the nanoseconds for each launch. */
  @Override
  public Double call() throws CudaException {
    long start = System.nanoTime();
    for (int i = 0; i < BATCH; i++) {
      kernel.launch(grid, parameters);
    }
    device.synchronize();
    return (System.nanoTime() - start) / (double) BATCH;
  }
}
