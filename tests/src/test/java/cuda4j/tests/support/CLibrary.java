package cuda4j.tests.support;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assumptions.abort;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/**
 * Builds and reads shared libraries with the C toolchain. A test is skipped where there is none.
 */
public final class CLibrary {
  private CLibrary() {}

  public static Path build(Path library, String source) throws IOException, InterruptedException {
    Path file = Files.writeString(Path.of(library + ".c"), source);
    run("cc", "-shared", "-fPIC", "-pthread", "-o", library.toString(), file.toString(), "-ldl");
    return library;
  }

  public static List<String> exports(Path library) throws IOException, InterruptedException {
    String listing = run("nm", "--dynamic", "--defined-only", "--portability", library.toString());
    return listing.lines().map(line -> line.substring(0, line.indexOf(' '))).toList();
  }

  private static String run(String... command) throws IOException, InterruptedException {
    Process tool;
    try {
      tool = new ProcessBuilder(command).redirectErrorStream(true).start();
    } catch (IOException e) {
      tool = abort("needs " + command[0] + ", to build a library in C");
    }
    String output = new String(tool.getInputStream().readAllBytes(), UTF_8);
    assertEquals(0, tool.waitFor(), output);
    return output;
  }
}
