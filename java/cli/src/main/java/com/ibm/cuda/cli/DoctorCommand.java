package com.ibm.cuda.cli;

import com.google.gson.GsonBuilder;
import java.io.PrintWriter;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

@Command(
    name = "doctor",
    description =
        "Reports the JVM, the library, the driver, the devices and the toolkit, and runs a kernel."
            + " Exits with 1 if anything is missing.")
@SuppressWarnings("NullAway.Init") // picocli fills the fields
final class DoctorCommand implements Callable<Integer> {
  @Spec CommandSpec spec;

  @Option(names = "--json", description = "Prints the report as JSON.")
  boolean json;

  @Override
  public Integer call() {
    Checkup.Report report = new Checkup().run();
    PrintWriter out = spec.commandLine().getOut();
    if (json) {
      out.println(
          new GsonBuilder()
              .setPrettyPrinting()
              .serializeNulls()
              .disableHtmlEscaping()
              .create()
              .toJson(report));
    } else {
      print(report, out);
    }
    return report.ok() ? ExitCode.OK : ExitCode.SOFTWARE;
  }

  private static void print(Checkup.Report report, PrintWriter out) {
    Checkup.Jvm jvm = report.jvm();
    row(out, "JVM", jvm.name() + " " + jvm.version() + " on " + jvm.platform());
    row(out, "cuda4j", describe(report.library()));
    row(out, "Driver", describe(report.driver()));
    for (Checkup.Device device : report.devices()) {
      row(
          out,
          "Device " + device.id(),
          device.name()
              + ", "
              + device.architecture()
              + ", "
              + (device.memoryBytes() >> 20)
              + " MiB");
      row(out, "  PTX kernel", device.runsKernels() ? "ran correctly" : "did not run");
      row(out, "  C++ kernel", device.runsCompiledKernels() ? "ran correctly" : "did not run");
    }
    Checkup.Toolkit toolkit = report.toolkit();
    row(out, "NVRTC", toolkit == null ? null : toolkit.version() + ", " + toolkit.file());
    if (toolkit != null) {
      row(out, "  found through", toolkit.origin());
      row(out, "  targets", join(toolkit.architectures()));
      row(out, "  headers", join(toolkit.includePaths()));
      row(out, "  nvJitLink", toolkit.linker());
      row(out, "  device runtime", toolkit.deviceRuntime());
    }
    report.settings().forEach((name, value) -> row(out, "Setting", name + "=" + value));
    report.problems().forEach(problem -> out.printf("%nProblem: %s%n", problem));
    if (report.ok()) {
      out.printf("%nNo problems found.%n");
    }
  }

  private static @Nullable String describe(Checkup.@Nullable Library library) {
    return library == null
        ? null
        : library.version() + (library.file() == null ? "" : ", " + library.file());
  }

  private static @Nullable String join(List<String> items) {
    return items.isEmpty() ? null : String.join(" ", items);
  }

  private static void row(PrintWriter out, String label, @Nullable String value) {
    out.printf("%-18s%s%n", label, Objects.requireNonNullElse(value, "missing"));
  }
}
