package cuda4j.tests.api;

import com.ibm.cuda.CudaDevice;
import com.ibm.cuda.CudaException;
import cuda4j.tests.support.CLibrary;
import cuda4j.tests.support.ChildJvm;
import java.nio.file.Files;
import java.nio.file.Path;

/** Builds mock-driver.c, and reads back what it has to tell. */
final class MockDriver {
  /** The context that the mock makes current on every new thread. */
  static final int FOREIGN_CONTEXT = 77;

  record State(int contexts, int pinned, int currentContext, String heard) {}

  private MockDriver() {}

  /** A JVM whose loader finds the mock first, under the one name that containers provide. */
  static ChildJvm install(Path folder) throws Exception {
    Path library = folder.resolve("libcuda.so.1");
    if (!Files.exists(library)) {
      CLibrary.build(library, Ptx.resource("mock-driver.c"));
    }
    return new ChildJvm().setting("driver", null).variable("LD_LIBRARY_PATH", folder.toString());
  }

  static State state() throws CudaException {
    String[] parts = new CudaDevice(0).getName().split(";", -1);
    return new State(number(parts[0]), number(parts[1]), number(parts[2]), parts[3].strip());
  }

  private static int number(String labelled) {
    return Integer.parseInt(labelled.substring(labelled.indexOf(' ') + 1));
  }
}
