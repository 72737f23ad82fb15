package cuda4j.tests.launch;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;

import com.ibm.cuda.CudaBuffer;
import com.ibm.cuda.CudaDevice;
import com.ibm.cuda.CudaException;
import com.ibm.cuda.CudaGrid;
import com.ibm.cuda.CudaKernel;
import com.ibm.cuda.CudaModule;
import com.ibm.cuda.compiler.CompileOptions;
import com.ibm.cuda.compiler.CudaCompiler;
import com.ibm.cuda.compiler.CudaSource;
import com.ibm.cuda.junit.DeviceTest;
import com.ibm.cuda.junit.NeedsToolkit;
import cuda4j.tests.support.Owner;
import org.junit.jupiter.api.BeforeEach;

/** Gives each test the kernels of {@code kernels.cu}, and a buffer for them to report into. */
@DeviceTest
@NeedsToolkit
abstract class WithKernels extends Owner {
  static final CudaGrid ONE_THREAD = new CudaGrid(1, 1);
  private static final int OUT_DOUBLES = 64;
  private static byte[] image;

  record Padded(byte tag, double value, short last) {}

  record Span(CudaBuffer data, int length) {}

  CudaDevice device;
  CudaModule module;
  CudaBuffer out;

  @BeforeEach
  void load(CudaDevice injected) throws Exception {
    device = injected;
    module = own(new CudaModule(device, image(device)));
    out = own(new CudaBuffer(device, 8L * OUT_DOUBLES));
    out.fillInt(0, 2L * OUT_DOUBLES);
  }

  private static synchronized byte[] image(CudaDevice device) throws Exception {
    if (image == null) {
      var options = CompileOptions.defaults();
      image =
          CudaCompiler.compile(
                  device,
                  CudaSource.ofResource(WithKernels.class, "kernels.cu"),
                  device.isCpu() ? options.withDefine("WITHOUT_CLUSTERS") : options)
              .toByteArray();
    }
    return image;
  }

  CudaKernel kernel(String name) throws CudaException {
    return new CudaKernel(module, name);
  }

  CudaBuffer floats(float... values) throws CudaException {
    CudaBuffer buffer = own(new CudaBuffer(device, 4L * values.length));
    buffer.copyFrom(values);
    return buffer;
  }

  /** Checks the first values in {@link #out}, and clears it. */
  void assertReported(double... expected) throws CudaException {
    double[] reported = new double[expected.length];
    out.copyTo(reported);
    assertArrayEquals(expected, reported);
    out.fillInt(0, 2L * OUT_DOUBLES);
  }
}
