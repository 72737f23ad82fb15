package com.ibm.cuda.cli;

import com.ibm.cuda.profiling.Profile;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

@Command(
    name = "summary",
    description =
        "Shows where the time went in a trace, with advice where it shows a usual mistake."
            + " Needs no GPU.")
@SuppressWarnings("NullAway.Init") // picocli fills the fields
final class SummaryCommand implements Callable<Integer> {
  @Spec CommandSpec spec;

  @Parameters(paramLabel = "FILE", description = "A trace that CUDA4J_TRACE=FILE wrote.")
  Path file;

  @Override
  public Integer call() throws IOException {
    PrintWriter out = spec.commandLine().getOut();
    out.print(Profile.read(file));
    out.flush();
    return ExitCode.OK;
  }
}
