package cuda4j.benchmarks;

import com.ibm.cuda.CudaException;
import com.ibm.cuda.compiler.CompileException;
import cuda4j.benchmarks.report.Figures;
import cuda4j.benchmarks.report.Pages;
import cuda4j.benchmarks.report.Tables;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;
import org.openjdk.jmh.runner.NoBenchmarksException;
import org.openjdk.jmh.runner.RunnerException;
import org.openjdk.jmh.runner.options.CommandLineOptionException;
import org.openjdk.jmh.runner.options.CommandLineOptions;
import org.openjdk.jmh.runner.options.OptionsBuilder;

/** Runs the benchmarks with JMH's output in a file, and prints tables of ratios. */
public final class Main {
  private Main() {}

  /**
   * Takes JMH's arguments. With no pattern, runs the benchmarks that suit the device. {@code
   * --publish CHECKOUT} before them also puts the results into that checkout's documentation.
   */
  public static void main(String[] args) throws RunnerException {
    Path checkout = args.length > 1 && args[0].equals("--publish") ? Path.of(args[1]) : null;
    String[] forJmh = Arrays.copyOfRange(args, checkout == null ? 0 : 2, args.length);
    try {
      var given = new CommandLineOptions(forJmh);
      if (given.shouldHelp()
          || given.shouldList()
          || given.shouldListWithParams()
          || given.shouldListProfilers()
          || given.shouldListResultFormats()) {
        org.openjdk.jmh.Main.main(forJmh);
      } else if (checkout != null && !Files.exists(checkout.resolve("docs/performance.md"))) {
        refuse(checkout + " has no docs/performance.md");
      } else if (checkout != null && !given.getIncludes().isEmpty()) {
        refuse("--publish needs every figure, so it takes no pattern");
      } else if (!run(given, checkout)) {
        System.exit(1);
      }
    } catch (NoBenchmarksException e) {
      refuse("no benchmark matches; -l lists them");
    } catch (CommandLineOptionException | CompileException | CudaException | IOException e) {
      refuse(e.getMessage());
    }
  }

  private static boolean run(CommandLineOptions given, @Nullable Path checkout)
      throws CompileException, CudaException, IOException, RunnerException {
    Path log = Path.of(given.getOutput().orElse("benchmarks.log"));
    var measurements =
        new Measurements(new OptionsBuilder().parent(given).output("" + log).build());
    if (checkout != null && measurements.device.isCpu()) {
      refuse("--publish needs a GPU");
    }
    Figures figures = measurements.figures;
    System.out.println(figures.machine() + " JMH writes to " + log.toAbsolutePath());
    try {
      measurements.take();
    } finally {
      Tables.of(figures).values().stream()
          .filter(table -> !table.isEmpty())
          .forEach(table -> System.out.print("\n" + table));
    }
    if (Jmh.showFailures(log)) {
      return false;
    }
    if (checkout != null) {
      Pages.publish(figures, checkout);
    }
    return true;
  }

  private static void refuse(@Nullable String cause) {
    System.err.println("bench: " + cause);
    System.exit(2);
  }
}
