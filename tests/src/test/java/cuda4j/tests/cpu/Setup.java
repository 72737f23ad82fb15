package cuda4j.tests.cpu;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.ibm.cuda.CudaDevice;
import com.ibm.cuda.CudaException;
import com.ibm.cuda.CudaKernel;
import com.ibm.cuda.CudaModule;
import cuda4j.tests.support.ChildJvm;
import java.util.List;

/** What this package's tests have in common. */
final class Setup {
  static final String HEADER = ".version 7.0\n.target sm_75\n.address_size 64\n";

  private Setup() {}

  /** A JVM on the CPU device with its default settings, whatever device this one has. */
  static ChildJvm cpuJvm() {
    ChildJvm child = new ChildJvm().setting("driver", "cpu");
    for (String name : List.of("capability", "checks", "devices", "memory", "timeout")) {
      child.setting("cpu." + name, null);
    }
    return child;
  }

  static CudaModule load(CudaDevice device, String ptx) throws CudaException {
    return new CudaModule(device, ptx.getBytes(UTF_8));
  }

  /** A kernel with this body, in which {@code %a} holds its one argument and {@code %p} is free. */
  static CudaKernel kernel(CudaDevice device, String body) throws CudaException {
    String start = ".entry k(.param .u64 a) { .reg .u64 %a; .reg .pred %p; ld.param.u64 %a, [a];";
    return new CudaKernel(load(device, HEADER + start + body + "}"), "k");
  }
}
