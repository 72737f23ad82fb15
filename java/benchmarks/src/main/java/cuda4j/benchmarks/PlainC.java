package cuda4j.benchmarks;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Objects;

/** The limit to compare with: {@code pinned.c}, built with the machine's own compiler. */
final class PlainC {
  private PlainC() {}

  /** Returns NaN, after saying why, if the program cannot be built or run. */
  static double nanosecondsPerPinnedCopy(String direction) {
    try (var source = Objects.requireNonNull(PlainC.class.getResourceAsStream("pinned.c"))) {
      Path program = Files.createTempFile("pinned", "");
      try {
        run(source.readAllBytes(), "cc", "-O2", "-x", "c", "-", "-o", program.toString(), "-ldl");
        return Double.parseDouble(
            run(new byte[0], program.toString(), direction, "" + PinnedBenchmark.BYTES));
      } finally {
        Files.deleteIfExists(program);
      }
    } catch (IOException e) {
      System.err.println("bench: no figure for C: " + e.getMessage());
      return Double.NaN;
    }
  }

  private static String run(byte[] input, String... command) throws IOException {
    Process process = new ProcessBuilder(command).redirectErrorStream(true).start();
    try (var stdin = process.getOutputStream()) {
      stdin.write(input);
    }
    String output = new String(process.getInputStream().readAllBytes(), UTF_8);
    if (process.onExit().join().exitValue() != 0) {
      throw new IOException(command[0] + " failed: " + output.strip());
    }
    return output;
  }
}
