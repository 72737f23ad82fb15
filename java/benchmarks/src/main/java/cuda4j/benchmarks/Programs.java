package cuda4j.benchmarks;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** Runs the measurements that need a process of their own. Each prints lines of "NAME VALUE". */
final class Programs {
  private Programs() {}

  static Map<String, Double> run(List<String> command) throws IOException {
    Process process =
        new ProcessBuilder(command).redirectError(ProcessBuilder.Redirect.INHERIT).start();
    String output = new String(process.getInputStream().readAllBytes(), UTF_8);
    if (process.onExit().join().exitValue() != 0) {
      throw new IOException(command.get(0) + " failed: " + output.strip());
    }
    return output
        .lines()
        .map(line -> line.split(" "))
        .collect(Collectors.toMap(words -> words[0], words -> Double.valueOf(words[1])));
  }

  /** The command that runs {@code main} on another JVM, with our class path and settings. */
  static List<String> java(String javaHome, Class<?> main, String... options) {
    var command = new ArrayList<>(List.of(Path.of(javaHome, "bin", "java").toString()));
    command.addAll(List.of(options));
    System.getProperties().stringPropertyNames().stream()
        .filter(name -> name.startsWith("cuda4j.") || name.startsWith("sun.misc.unsafe."))
        .forEach(name -> command.add("-D" + name + "=" + System.getProperty(name)));
    command.add("--enable-native-access=ALL-UNNAMED");
    command.addAll(List.of("-cp", System.getProperty("java.class.path"), main.getName()));
    return command;
  }
}
