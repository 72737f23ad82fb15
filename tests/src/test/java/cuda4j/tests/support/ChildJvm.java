package cuda4j.tests.support;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.File;
import java.io.IOException;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.io.Serializable;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Runs code in a fresh JVM, for settings that are read once and for faults that kill a context.
 *
 * <pre>{@code
 * new ChildJvm().setting("staging.limit", "0").run(() -> assertEquals(1, Cuda.getDeviceCount()));
 * }</pre>
 *
 * <p>The child has this JVM's class path, environment and {@code cuda4j.*} properties, native
 * access, and {@code -Xcheck:jni}. A crash, a JNI warning or a hang always fails the test.
 */
public final class ChildJvm {
  /** A body for the child. It may capture serializable values, but not {@code this}. */
  @FunctionalInterface
  public interface Scenario extends Serializable {
    /** Runs in the child, where anything thrown fails the test. */
    void run() throws Exception;
  }

  /** How a child ended, and what it wrote to its standard output and error. */
  public record Result(int exitCode, String out, String err) {
    /** Both streams, one after the other. */
    public String output() {
      return out + err;
    }
  }

  private static final Pattern TROUBLE =
      Pattern.compile(
          "WARNING in native method|FATAL ERROR in native method|WARNING: JNI"
              + "|Warning: Calling other JNI functions|A fatal error has been detected");
  private static final String WINE_NOISE = ".*Attempt to get process group affinity failed.*\n";
  private static final int FIRST_SIGNAL_EXIT_CODE = 129;

  private final Map<String, String> properties = new TreeMap<>();
  private final Map<String, String> variables = new HashMap<>(System.getenv());
  private final List<String> flags = new ArrayList<>();
  private String classPath = System.getProperty("java.class.path");
  private Duration timeout = Duration.ofSeconds(100);
  private Path directory = Path.of("").toAbsolutePath();
  private boolean checkJni = true;
  private boolean nativeAccess = true;

  /** Starts from this JVM's configuration. */
  public ChildJvm() {
    for (String name : System.getProperties().stringPropertyNames()) {
      if (name.startsWith("cuda4j.") || name.equals("java.library.path")) {
        properties.put(name, System.getProperty(name));
      }
    }
  }

  /** Sets a system property; null removes it. */
  public ChildJvm property(String name, String value) {
    properties.compute(name, (unusedName, unusedValue) -> value);
    return this;
  }

  /** Sets an environment variable; null removes it. */
  public ChildJvm variable(String name, String value) {
    variables.compute(name, (unusedName, unusedValue) -> value);
    return this;
  }

  /** Sets {@code cuda4j.<name>} and removes its variable; null removes both. */
  public ChildJvm setting(String name, String value) {
    return property("cuda4j." + name, value)
        .variable("CUDA4J_" + name.toUpperCase(Locale.ROOT).replace('.', '_'), null);
  }

  /** Adds options for the {@code java} command. */
  public ChildJvm flags(String... more) {
    flags.addAll(List.of(more));
    return this;
  }

  /** Replaces the class path. */
  public ChildJvm classPath(String path) {
    classPath = path;
    return this;
  }

  /** Sets the working directory. */
  public ChildJvm directory(Path path) {
    directory = path;
    return this;
  }

  /** Sets how long the child may take. */
  public ChildJvm timeout(Duration limit) {
    timeout = limit;
    return this;
  }

  /** Turns {@code -Xcheck:jni}, under which the JVM copies arrays instead of pinning, on or off. */
  public ChildJvm checkJni(boolean on) {
    checkJni = on;
    return this;
  }

  /** Leaves out {@code --enable-native-access}. */
  public ChildJvm withoutNativeAccess() {
    nativeAccess = false;
    return this;
  }

  /** Runs a lambda in the child, which must end normally. */
  public Result run(Scenario scenario) throws IOException, InterruptedException {
    var bytes = new ByteArrayOutputStream();
    try (var out = new ObjectOutputStream(bytes)) {
      out.writeObject(scenario);
    }
    return run(ScenarioMain.class, Base64.getEncoder().encodeToString(bytes.toByteArray()));
  }

  /** Runs a main class, which must exit with 0. */
  public Result run(Class<?> main, String... arguments) throws IOException, InterruptedException {
    Result result = attempt(main.getName(), arguments);
    assertEquals(0, result.exitCode(), () -> "the child JVM failed:\n" + result.output());
    return result;
  }

  /** Runs a main class, and leaves the caller to judge its exit code. */
  public Result attempt(String main, String... arguments) throws IOException, InterruptedException {
    Path out = Files.createTempFile("cuda4j-child", ".out");
    Path err = Files.createTempFile("cuda4j-child", ".err");
    var builder = new ProcessBuilder(command(main, arguments)).directory(directory.toFile());
    builder.environment().clear();
    builder.environment().putAll(variables);
    Process child = builder.redirectOutput(out.toFile()).redirectError(err.toFile()).start();
    try {
      child.getOutputStream().close();
      boolean ended = child.waitFor(timeout.toMillis(), TimeUnit.MILLISECONDS);
      var result = new Result(ended ? child.exitValue() : -1, text(out), text(err));
      assertTrue(ended, () -> "the child JVM outlived " + timeout + ":\n" + result.output());
      assertFalse(
          result.exitCode() >= FIRST_SIGNAL_EXIT_CODE || TROUBLE.matcher(result.output()).find(),
          () -> "the child JVM crashed or misused JNI: " + result);
      return result;
    } finally {
      child.destroyForcibly();
      // Windows may hold them for a moment after the child has ended.
      Stream.of(out, err)
          .map(Path::toFile)
          .filter(file -> !file.delete())
          .forEach(File::deleteOnExit);
    }
  }

  private List<String> command(String main, String... arguments) {
    var command = new ArrayList<String>();
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    command.addAll(List.of("-ea", "-XX:TieredStopAtLevel=1", "-XX:-CreateCoredumpOnCrash"));
    if (checkJni) {
      command.add("-Xcheck:jni");
    }
    if (nativeAccess) {
      command.add("--enable-native-access=ALL-UNNAMED");
    }
    properties.forEach((name, value) -> command.add("-D" + name + "=" + value));
    command.addAll(flags);
    command.addAll(List.of("-cp", classPath, main));
    command.addAll(List.of(arguments));
    return command;
  }

  private static String text(Path file) throws IOException {
    return new String(Files.readAllBytes(file), UTF_8)
        .replace(System.lineSeparator(), "\n")
        .replaceAll(WINE_NOISE, "");
  }

  static final class ScenarioMain {
    private ScenarioMain() {}

    public static void main(String[] arguments) throws Exception {
      byte[] bytes = Base64.getDecoder().decode(arguments[0]);
      try (var in = new ObjectInputStream(new ByteArrayInputStream(bytes))) {
        ((Scenario) in.readObject()).run();
      }
    }
  }
}
