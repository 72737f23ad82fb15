package cuda4j.benchmarks;

import com.ibm.cuda.CudaDevice;
import com.ibm.cuda.CudaException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collection;
import org.openjdk.jmh.profile.GCProfiler;
import org.openjdk.jmh.results.RunResult;
import org.openjdk.jmh.runner.NoBenchmarksException;
import org.openjdk.jmh.runner.Runner;
import org.openjdk.jmh.runner.RunnerException;
import org.openjdk.jmh.runner.options.CommandLineOptionException;
import org.openjdk.jmh.runner.options.CommandLineOptions;
import org.openjdk.jmh.runner.options.OptionsBuilder;

/** Runs JMH with its output in a file, and prints a table of ratios. */
public final class Main {
  private static final String JMH_FAILURE = "<failure>|<forked VM failed.*";
  private static final int LINES_PER_FAILURE = 8;

  private Main() {}

  /** Takes JMH's arguments. With no pattern, runs the benchmarks that suit the device. */
  public static void main(String[] args) throws IOException, RunnerException {
    try {
      var given = new CommandLineOptions(args);
      if (given.shouldHelp()
          || given.shouldList()
          || given.shouldListWithParams()
          || given.shouldListProfilers()
          || given.shouldListResultFormats()) {
        org.openjdk.jmh.Main.main(args);
      } else if (!run(given)) {
        System.exit(1);
      }
    } catch (NoBenchmarksException e) {
      System.err.println("bench: no benchmark matches; -l lists them");
      System.exit(2);
    } catch (CommandLineOptionException | CudaException e) {
      System.err.println("bench: " + e.getMessage());
      System.exit(2);
    }
  }

  private static boolean run(CommandLineOptions given)
      throws CudaException, IOException, RunnerException {
    var device = new CudaDevice(0);
    System.out.printf(
        "%s, Java %s, %d cores%n",
        device.getName(), Runtime.version(), Runtime.getRuntime().availableProcessors());

    Path log = Path.of(given.getOutput().orElse("benchmarks.log"));
    var options = new OptionsBuilder().parent(given).output(log.toString());
    if (given.getProfilers().isEmpty()) {
      options.addProfiler(GCProfiler.class);
    }
    if (given.getIncludes().isEmpty()) {
      options.include(
          device.isCpu() ? "EdgesBenchmark" : "(Copy|Launch|Overhead|Pinned|Pipeline)Benchmark");
    }
    System.out.println("JMH writes to " + log.toAbsolutePath());
    Collection<RunResult> results = new Runner(options.build()).run();
    boolean failed = showFailures(log);
    System.out.print(new Ratios(results));
    return !failed;
  }

  /**
   * JMH carries on after a failed trial, which saves the others, and tells of it only in its log.
   */
  private static boolean showFailures(Path log) throws IOException {
    var lines = Files.readAllLines(log);
    lines.removeIf(line -> line.isBlank() || line.startsWith("WARNING:"));
    boolean failed = false;
    for (int i = 0; i < lines.size(); i++) {
      if (lines.get(i).matches(".*(" + JMH_FAILURE + ")")) {
        failed = true;
        lines
            .subList(i, Math.min(i + LINES_PER_FAILURE, lines.size()))
            .forEach(System.err::println);
      }
    }
    return failed;
  }
}
