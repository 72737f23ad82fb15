package cuda4j.tests.api;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assumptions.abort;

import com.ibm.cuda.CudaDevice;
import com.ibm.cuda.CudaException;
import cuda4j.tests.support.ChildJvm;
import java.io.IOException;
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
      build(library);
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

  private static void build(Path library) throws Exception {
    Path source =
        Files.writeString(library.resolveSibling("mock.c"), Ptx.resource("mock-driver.c"));
    var command =
        new ProcessBuilder("cc", "-shared", "-fPIC", "-o", library.toString(), source.toString());
    Process compiler;
    try {
      compiler = command.redirectErrorStream(true).start();
    } catch (IOException e) {
      compiler = abort("needs a C compiler, to build a mock driver");
    }
    String messages = new String(compiler.getInputStream().readAllBytes(), UTF_8);
    assertEquals(0, compiler.waitFor(), messages);
  }
}
