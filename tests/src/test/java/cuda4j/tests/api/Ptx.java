package cuda4j.tests.api;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.ibm.cuda.CudaDevice;
import com.ibm.cuda.CudaException;
import com.ibm.cuda.CudaModule;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.UUID;

/** The programs that these tests load, and other text beside them. */
final class Ptx {
  static final String KERNELS = resource("kernels.ptx");
  static final String CALLER = resource("caller.ptx");
  static final String CALLEE = resource("callee.ptx");
  static final String BROKEN = resource("broken.ptx");

  private Ptx() {}

  static String resource(String name) {
    try (InputStream in = Ptx.class.getResourceAsStream(name)) {
      return new String(in.readAllBytes(), UTF_8);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  static byte[] bytes(String ptx) {
    return ptx.getBytes(UTF_8);
  }

  /** A program that the driver's disk cache has not seen, so it has a log and a wall time. */
  static byte[] unseen(String ptx) {
    String name = "unseen_" + UUID.randomUUID().toString().replace('-', '_');
    return bytes(ptx + ".visible .global .u32 " + name + ";\n");
  }

  static CudaModule load(CudaDevice device) throws CudaException {
    return new CudaModule(device, bytes(KERNELS));
  }
}
