package cuda4j.benchmarks;

import com.ibm.cuda.CudaBuffer;
import com.ibm.cuda.CudaDevice;
import com.ibm.cuda.CudaException;
import com.ibm.cuda.CudaGrid;
import com.ibm.cuda.CudaKernel;
import com.ibm.cuda.compiler.CompileException;
import com.ibm.cuda.compiler.CudaCompiler;
import com.ibm.cuda.compiler.CudaSource;
import java.util.Arrays;

/** Prints the time from {@code main} to the result of a kernel that is given as CUDA C++. */
public final class FirstResult {
  static final String SOURCE =
      """
      extern "C" __global__ void scale(float* out, const float* in, float factor, int count) {
        if (threadIdx.x < count) out[threadIdx.x] = in[threadIdx.x] * factor;
      }
      """;

  private FirstResult() {}

  /** Takes no arguments. */
  public static void main(String[] args) throws CompileException, CudaException {
    long start = System.nanoTime();
    float[] values = {1, 2, 3, 4};
    var device = new CudaDevice(0);
    try (var module = CudaCompiler.load(device, CudaSource.of("scale.cu", SOURCE));
        var in = new CudaBuffer(device, 4L * Float.BYTES);
        var out = new CudaBuffer(device, 4L * Float.BYTES)) {
      in.copyFrom(values);
      new CudaKernel(module, "scale").launch(new CudaGrid(1, 32), out, in, 2.5f, values.length);
      out.copyTo(values);
      long nanoseconds = System.nanoTime() - start;
      if (!Arrays.equals(values, new float[] {2.5f, 5, 7.5f, 10})) {
        throw new AssertionError("the kernel wrote " + Arrays.toString(values));
      }
      System.out.println("FirstResult " + nanoseconds);
    }
  }
}
