package cuda4j.tests.reliability;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.ibm.cuda.Cuda;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** The files that these tests load. */
final class Resources {
  static final byte[] ADDER = bytes("../support/adder.ptx");
  static final byte[] HARMLESS = bytes("harmless.ptx");

  private Resources() {}

  static String text(String name) {
    return new String(bytes(name), UTF_8);
  }

  /** The name is relative to this package. */
  static byte[] bytes(String name) {
    String path = Path.of("/cuda4j/tests/reliability").resolve(name).normalize().toString();
    try (InputStream in = Resources.class.getResourceAsStream(path)) {
      return in.readAllBytes();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** The library's classes whose names match a pattern. */
  static List<Class<?>> classes(String pattern) throws Exception {
    Path location = Path.of(Cuda.class.getProtectionDomain().getCodeSource().getLocation().toURI());
    List<Class<?>> classes = new ArrayList<>();
    try (FileSystem jar = FileSystems.newFileSystem(location);
        Stream<Path> files = Files.walk(jar.getPath("com"))) {
      for (String file : files.map(Path::toString).sorted().toList()) {
        String name = file.replace('/', '.').replace(".class", "");
        boolean loads = Runtime.version().feature() >= 22 || !name.contains("CudaSegments");
        if (file.endsWith(".class") && name.matches(pattern) && loads) {
          classes.add(Class.forName(name));
        }
      }
    }
    return classes;
  }
}
