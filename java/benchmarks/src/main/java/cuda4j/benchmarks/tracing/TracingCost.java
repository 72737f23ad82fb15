package cuda4j.benchmarks.tracing;

import cuda4j.benchmarks.Median;
import java.io.File;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.Callable;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Measures tracing. One JVM differs from the next by more than the 1% that is in question, so this
 * does not fork as JMH does: each way of tracing gets its own copy of cuda4j in one process, and
 * their batches take turns.
 */
public final class TracingCost {
  private static final int WARM_ROUNDS = 60;
  private static final int ROUNDS = 200;
  private static final String OFF = "off";

  private final Path folder = Files.createTempDirectory("cuda4j-tracing");
  private int files;

  private TracingCost() throws IOException {}

  /** Takes, optionally, the JAR of another build to compare with. */
  public static void main(String[] args) throws Exception {
    var cost = new TracingCost();
    cost.folder.toFile().deleteOnExit();
    cost.compare(args.length > 0 ? Path.of(args[0]) : null);
  }

  private void compare(@Nullable Path otherBuild) throws Exception {
    Map<String, Callable<?>> ways = new LinkedHashMap<>();
    ways.put(OFF, load(Launches.class, null, "", "auto"));
    ways.put("off, a second copy", load(Launches.class, null, "", "auto"));
    if (otherBuild != null) {
      ways.put("the other build", load(Launches.class, otherBuild, "", "auto"));
    }
    ways.put("calls", load(Launches.class, null, newFile(), "off"));
    ways.put("calls, and times from events", load(Launches.class, null, newFile(), "events"));
    System.out.printf("%-34s%12s%12s%12s%n", "A launch", "us", "more, us", "more");
    Map<String, double[]> times = takeTurns(ways);
    double[] off = times.getOrDefault(OFF, new double[ROUNDS]);
    times.forEach((name, each) -> row(name, each, off));

    // CUPTI slows every copy in the process, so it comes last.
    String agreement = "" + load(Agreement.class, null, "", "events").call();
    ClassLoader last = loader(null, "", "auto");
    agreement += create(last, Agreement.class).call();
    Callable<?> launches = create(last, Launches.class);
    try (var recording =
        (AutoCloseable)
            last.loadClass("com.ibm.cuda.profiling.Profile").getMethod("start").invoke(null)) {
      takeTurns(Map.of("calls, and the default times", launches))
          .forEach((name, each) -> row(name, each, off));
    }
    System.out.printf(
        "%n%-34s%12s%12s%12s%n%s", "A kernel, us", "own events", "profile", "more", agreement);
  }

  private static Map<String, double[]> takeTurns(Map<String, Callable<?>> ways) throws Exception {
    Map<String, double[]> times = new LinkedHashMap<>();
    ways.keySet().forEach(name -> times.put(name, new double[ROUNDS]));
    var order = new ArrayList<>(ways.entrySet());
    var random = new Random(1);
    for (int round = -WARM_ROUNDS; round < ROUNDS; round++) {
      Collections.shuffle(order, random);
      for (var way : order) {
        times.getOrDefault(way.getKey(), new double[ROUNDS])[Math.max(round, 0)] =
            (Double) way.getValue().call();
      }
    }
    return times;
  }

  private static void row(String name, double[] times, double[] off) {
    double more =
        Median.of(
            IntStream.range(0, ROUNDS).mapToDouble(round -> times[round] - off[round]).toArray());
    System.out.printf(
        Locale.ROOT,
        "%-34s%12.3f%+12.3f%+11.1f%%%n",
        name,
        Median.of(times) / 1e3,
        more / 1e3,
        100 * more / Median.of(off));
  }

  private String newFile() {
    File file = folder.resolve(++files + ".json").toFile();
    file.deleteOnExit();
    return file.toString();
  }

  private static Callable<?> load(Class<?> type, @Nullable Path build, String trace, String timer)
      throws Exception {
    return create(loader(build, trace, timer), type);
  }

  /** Its copy of cuda4j reads the settings when it is first used. */
  private static ClassLoader loader(@Nullable Path build, String trace, String timer)
      throws IOException {
    System.setProperty("cuda4j.trace", trace);
    System.setProperty("cuda4j.trace.device", timer);
    List<URL> path = new ArrayList<>();
    if (build != null) {
      path.add(build.toUri().toURL());
    }
    for (String entry : System.getProperty("java.class.path").split(File.pathSeparator, -1)) {
      path.add(Path.of(entry).toUri().toURL());
    }
    return new URLClassLoader(path.toArray(URL[]::new), ClassLoader.getPlatformClassLoader());
  }

  private static Callable<?> create(ClassLoader loader, Class<?> type) throws Exception {
    return (Callable<?>) loader.loadClass(type.getName()).getConstructor().newInstance();
  }
}
