package cuda4j.benchmarks.report;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Puts a run's figures into a checkout's documentation. */
public final class Pages {
  private static final Pattern MARKED =
      Pattern.compile("(<!-- measured: (\\S+) -->\\R).*?(<!-- end -->)", Pattern.DOTALL);

  private Pages() {}

  /** Writes the figures as data, draws their chart, and rewrites the pages' marked parts. */
  public static void publish(Figures figures, Path checkout) throws IOException {
    var parts = new HashMap<>(Tables.of(figures));
    parts.put("machine", figures.machine() + "\n");
    parts.put("headline", headline(figures).toString());

    figures.write(checkout.resolve("docs/performance.json"));
    Files.writeString(checkout.resolve("docs/performance.svg"), new Chart(figures).toString());
    for (String name : List.of("README.md", "docs/performance.md")) {
      Path page = checkout.resolve(name);
      Files.writeString(page, filled(Files.readString(page), parts));
    }
  }

  private static String filled(String page, Map<String, String> parts) {
    return MARKED
        .matcher(page)
        .replaceAll(
            marked -> {
              String name = marked.group(2);
              String part = Objects.requireNonNull(parts.get(name), "no table is called " + name);
              return "$1" + Matcher.quoteReplacement(part) + "$3";
            });
  }

  private static Table headline(Figures figures) {
    var table = new Table("Work", "Times JCuda's speed", "Of plain C's speed");
    for (int size : List.of(256 << 10, 1 << 10)) {
      for (String direction : Tables.DIRECTIONS) {
        double ours = figures.copyRate(direction, size, "array");
        table.row(
            "A `float[]` of " + Figures.sizeName(size) + " " + Tables.inWords(direction),
            ours / figures.copyRate(direction, size, "JCudaArray"),
            ours / figures.limit(direction, size));
      }
    }
    double launch = figures.get("LaunchBenchmark.cuda4j");
    return table
        .row(
            "A checked launch",
            figures.get("LaunchBenchmark.jcudaReused") / launch,
            figures.get("C.launch") / launch)
        .row(
            "The example on 50 megapixels",
            figures.get("PictureBenchmark.jcuda") / figures.get("PictureBenchmark.cuda4j"),
            Double.NaN);
  }
}
