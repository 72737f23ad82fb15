package cuda4j.benchmarks;

import java.io.IOException;
import java.util.Objects;

/** The files that lie beside the benchmarks. */
final class Resources {
  private Resources() {}

  static byte[] read(String name) throws IOException {
    try (var in = Objects.requireNonNull(Resources.class.getResourceAsStream(name), name)) {
      return in.readAllBytes();
    }
  }
}
