package cuda4j.benchmarks;

import org.openjdk.jmh.runner.RunnerException;
import org.openjdk.jmh.runner.options.OptionsBuilder;
import org.openjdk.jmh.runner.options.VerboseMode;

/** Prints the times of array copies, in a process that its parent has confined to two cores. */
public final class TwoCores {
  private TwoCores() {}

  /** Takes no arguments. */
  public static void main(String[] args) throws RunnerException {
    var options =
        new OptionsBuilder()
            .include(CopyBenchmark.class.getName())
            .param("kibibytes", "64", "1024", "16384", "262144")
            .param("route", "array", "JCudaArray")
            .forks(0)
            .shouldFailOnError(true)
            .verbosity(VerboseMode.SILENT);
    Jmh.run(options.build())
        .forEach(
            (name, time) ->
                System.out.println(name.replace("CopyBenchmark", "TwoCores") + " " + time));
  }
}
