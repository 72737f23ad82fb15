package cuda4j.benchmarks;

import java.util.Collection;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.results.RunResult;

/** Sets each result beside its baseline. A figure is the median iteration, or NaN if none ran. */
final class Ratios {
  private final List<RunResult> results;
  private final StringBuilder table = new StringBuilder();

  Ratios(Collection<RunResult> all) {
    var timed = List.of(Mode.AverageTime, Mode.SingleShotTime);
    results = all.stream().filter(run -> timed.contains(run.getParams().getMode())).toList();
    copies();
    launches();
    edges();
    compiles();
    overheads();
    pinnedCopies();
    pipeline();
  }

  private void copies() {
    List<Integer> sizes =
        resultsOf(CopyBenchmark.class).stream().map(Ratios::kibibytes).distinct().sorted().toList();
    if (sizes.isEmpty()) {
      return;
    }
    row("%n%-14s%24s%27s", "float[], GB/s", "to device", "from device");
    row("%-14s%8s%8s%8s   %2$8s%3$8s%4$8s", "", "cuda4j", "JCuda", "ratio");
    for (int size : sizes) {
      String name = size % 1024 == 0 ? size / 1024 + " MiB" : size + " KiB";
      row("%-14s%s   %s", name, rates(".toDevice", size), rates(".fromDevice", size));
    }
  }

  private String rates(String method, int kibibytes) {
    double ours = rate(method, kibibytes, "cuda4j");
    double theirs = rate(method, kibibytes, "JCuda");
    return String.format(Locale.ROOT, "%8.2f%8.2f%8.2f", ours, theirs, ours / theirs);
  }

  private double rate(String method, int kibibytes, String library) {
    var run =
        resultsOf(CopyBenchmark.class).stream()
            .filter(each -> each.getParams().getBenchmark().endsWith(method))
            .filter(each -> kibibytes(each) == kibibytes)
            .filter(each -> library.equals(each.getParams().getParam("library")))
            .findAny();
    return kibibytes * 1024.0 / nanoseconds(run.orElse(null));
  }

  private void launches() {
    if (resultsOf(LaunchBenchmark.class).isEmpty()) {
      return;
    }
    row("%n%-30s%10s%16s%18s", "Launch, four arguments", "us", "bytes allocated", "cuda4j / this");
    launch("cuda4j, reused Parameters", "cuda4j");
    launch("cuda4j, varargs", "cuda4jVarargs");
    launch("cuda4j, typed interface", "cuda4jTyped");
    launch("JCuda", "jcuda");
    launch("JCuda, reused pointers", "jcudaReused");
  }

  private void launch(String name, String method) {
    RunResult run = find(LaunchBenchmark.class, method);
    var allocation = run == null ? null : run.getSecondaryResults().get("gc.alloc.rate.norm");
    row(
        "%-30s%10.2f%16.1f%18.2f",
        name,
        nanoseconds(run) / 1e3,
        allocation == null ? Double.NaN : allocation.getStatistics().getPercentile(50),
        nanoseconds(find(LaunchBenchmark.class, "cuda4j")) / nanoseconds(run));
  }

  private void edges() {
    if (resultsOf(EdgesBenchmark.class).isEmpty()) {
      return;
    }
    double device = nanoseconds(find(EdgesBenchmark.class, "cpuDevice")) / 1e6;
    double java = nanoseconds(find(EdgesBenchmark.class, "plainJava")) / 1e6;
    row("%n%-20s%12s%12s%8s", "Blur and edges, ms", "CPU device", "plain Java", "ratio");
    row("%-20s%12.1f%12.1f%8.2f", "1920 x 1080", device, java, device / java);
  }

  private void compiles() {
    if (resultsOf(CompileBenchmark.class).isEmpty()) {
      return;
    }
    row("%n%-30s%10s%16s", "Source to kernel, with CUB", "ms", "times faster");
    double cold = nanoseconds(find(CompileBenchmark.class, "coldStart"));
    for (String method : List.of("coldStart", "warmStart", "warmAgain")) {
      double time = nanoseconds(find(CompileBenchmark.class, method));
      row("%-30s%10.1f%16.0f", method, time / 1e6, cold / time);
    }
  }

  private void overheads() {
    if (resultsOf(OverheadBenchmark.class).isEmpty()) {
      return;
    }
    row("%n%-34s%10s%10s%14s", "Overheads, us", "plain", "quick", "times faster");
    overhead("allocate and free 16 MiB, pooled", "allocatePlain", "allocatePooled");
    overhead("100 kernels, as a graph", "launchOneByOne", "launchAsGraph");
  }

  private void overhead(String name, String plainMethod, String quickMethod) {
    double plain = nanoseconds(find(OverheadBenchmark.class, plainMethod)) / 1e3;
    double quick = nanoseconds(find(OverheadBenchmark.class, quickMethod)) / 1e3;
    row("%-34s%10.2f%10.2f%14.1f", name, plain, quick, plain / quick);
  }

  private void pinnedCopies() {
    if (resultsOf(PinnedBenchmark.class).isEmpty()) {
      return;
    }
    row("%n%-24s%8s%8s%8s", "Pinned 16 MiB, GB/s", "cuda4j", "C", "ratio");
    for (String direction : List.of("toDevice", "fromDevice")) {
      double ours = PinnedBenchmark.BYTES / nanoseconds(find(PinnedBenchmark.class, direction));
      double c = PinnedBenchmark.BYTES / PlainC.nanosecondsPerPinnedCopy(direction);
      row("%-24s%8.2f%8.2f%8.3f", direction, ours, c, ours / c);
    }
  }

  private void pipeline() {
    if (resultsOf(PipelineBenchmark.class).isEmpty()) {
      return;
    }
    row("%n%-24s%8s", "Pipeline", "ms");
    double slowestStage =
        Math.max(
            pipelineRow("uploads"), Math.max(pipelineRow("kernels"), pipelineRow("downloads")));
    double serial = pipelineRow("inOneStream");
    double hidden = serial - pipelineRow("overlapped");
    // Nothing can hide the slowest stage.
    row("%-24s%7.0f%%", "hidden, of what can be", 100 * hidden / (serial - slowestStage));
  }

  private double pipelineRow(String method) {
    double milliseconds = nanoseconds(find(PipelineBenchmark.class, method)) / 1e6;
    row("%-24s%8.2f", method, milliseconds);
    return milliseconds;
  }

  private List<RunResult> resultsOf(Class<?> benchmark) {
    return results.stream()
        .filter(run -> run.getParams().getBenchmark().startsWith(benchmark.getName() + "."))
        .toList();
  }

  private @Nullable RunResult find(Class<?> benchmark, String method) {
    return resultsOf(benchmark).stream()
        .filter(run -> run.getParams().getBenchmark().endsWith("." + method))
        .findAny()
        .orElse(null);
  }

  private static int kibibytes(RunResult run) {
    return Integer.parseInt(run.getParams().getParam("kibibytes"));
  }

  private static double nanoseconds(@Nullable RunResult run) {
    if (run == null) {
      return Double.NaN;
    }
    TimeUnit unit = run.getParams().getTimeUnit();
    return run.getPrimaryResult().getStatistics().getPercentile(50) * unit.toNanos(1);
  }

  @SuppressWarnings("AnnotateFormatMethod") // The annotation would be a dependency.
  private void row(String format, Object... cells) {
    table.append(String.format(Locale.ROOT, format, cells)).append('\n');
  }

  @Override
  public String toString() {
    return table.toString();
  }
}
