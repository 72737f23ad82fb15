package cuda4j.benchmarks.report;

import com.google.gson.Gson;
import com.google.gson.GsonBuilder;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.SortedMap;

/**
 * What one run measured.
 *
 * @param machine the device, the processor and the JVM, in words
 * @param values nanoseconds, unless the name says otherwise; parameters follow after slashes
 */
public record Figures(String machine, SortedMap<String, Double> values) {
  private static final Gson JSON =
      new GsonBuilder().setPrettyPrinting().disableHtmlEscaping().create();

  /** Reads what {@link #write} wrote. */
  public static Figures read(Path file) throws IOException {
    return JSON.fromJson(Files.readString(file), Figures.class);
  }

  /** Writes the figures as JSON. */
  public void write(Path file) throws IOException {
    Files.writeString(file, JSON.toJson(this) + "\n");
  }

  /** Returns the distinct first parameters of the figures whose names start so, in order. */
  public List<Integer> numbersAfter(String prefix) {
    return values.keySet().stream()
        .filter(name -> name.startsWith(prefix))
        .map(name -> Integer.valueOf(name.split("/", -1)[1]))
        .distinct()
        .sorted()
        .toList();
  }

  /** Returns NaN for what was not measured. */
  double get(String name) {
    return values.getOrDefault(name, Double.NaN);
  }

  /** In GB/s. */
  double copyRate(String direction, int kibibytes, String route) {
    return rate(kibibytes, "CopyBenchmark." + direction + "/" + kibibytes + "/" + route);
  }

  /** In GB/s. */
  double limit(String direction, int kibibytes) {
    return rate(kibibytes, "C." + direction + "/" + kibibytes);
  }

  /** In GB/s. */
  double rate(int kibibytes, String name) {
    return kibibytes * 1024.0 / get(name);
  }

  static String sizeName(int kibibytes) {
    if (kibibytes % (1 << 20) == 0) {
      return (kibibytes >> 20) + " GiB";
    }
    return kibibytes % (1 << 10) == 0 ? (kibibytes >> 10) + " MiB" : kibibytes + " KiB";
  }
}
