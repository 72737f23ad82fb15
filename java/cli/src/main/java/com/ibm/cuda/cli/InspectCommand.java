package com.ibm.cuda.cli;

import com.ibm.cuda.compiler.Architecture;
import com.ibm.cuda.compiler.CodeFormat;
import com.ibm.cuda.compiler.CompileException;
import com.ibm.cuda.compiler.CompileOptions;
import com.ibm.cuda.compiler.CompiledCode;
import com.ibm.cuda.compiler.CudaCompiler;
import com.ibm.cuda.compiler.CudaToolkit;
import com.ibm.cuda.compiler.KernelInfo;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.concurrent.Callable;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

@Command(
    name = "inspect",
    description =
        "Lists the kernels in PTX or a cubin, with their parameters, registers and shared memory."
            + " Needs no GPU.")
@SuppressWarnings("NullAway.Init") // picocli fills the fields
final class InspectCommand implements Callable<Integer> {
  private static final long MAX_FILE_BYTES = 1L << 30;

  @Spec CommandSpec spec;

  @Parameters(paramLabel = "FILE", description = "PTX or a cubin.")
  Path file;

  @Option(
      names = "--arch",
      paramLabel = "sm_NN",
      description = "The architecture to count PTX's registers for. Default: the PTX's own target.")
  @Nullable Architecture architecture;

  @Override
  public Integer call() throws IOException {
    CompiledCode code = read();
    if (code.getFormat() == CodeFormat.LTO_IR) {
      throw new IOException(file + ": is LTO-IR, whose kernels are not known until it is linked");
    }
    List<KernelInfo> kernels = code.getKernels();
    PrintWriter out = spec.commandLine().getOut();
    boolean isPtx = code.getFormat() == CodeFormat.PTX;
    Architecture target = code.getArchitecture().orElseThrow();
    out.printf(
        "%s for %s, %d kernel%s%n",
        isPtx ? "PTX" : "cubin", target, kernels.size(), kernels.size() == 1 ? "" : "s");
    Map<String, KernelInfo> assembled =
        isPtx && !kernels.isEmpty() ? assemble(code, target) : Map.of();
    for (KernelInfo kernel : kernels) {
      print(assembled.getOrDefault(kernel.getSymbol(), kernel), out);
    }
    return ExitCode.OK;
  }

  private CompiledCode read() throws IOException {
    if (Files.isDirectory(file) || Files.size(file) > MAX_FILE_BYTES) {
      throw new IOException(
          file + (Files.isDirectory(file) ? ": is a directory" : ": is over 1 GiB"));
    }
    try {
      return CompiledCode.of(file.toString(), Files.readAllBytes(file));
    } catch (IllegalArgumentException e) {
      throw new IOException(file + ": " + e.getMessage(), e);
    }
  }

  /** Registers and shared memory are settled only when PTX becomes machine code. */
  private Map<String, KernelInfo> assemble(CompiledCode ptx, Architecture target) {
    try {
      Architecture chosen = architecture;
      if (chosen == null) {
        Architecture oldest = CudaToolkit.find().getArchitectures().get(0);
        chosen = target.getCapability() < oldest.getCapability() ? oldest : target;
      }
      CompiledCode cubin =
          CudaCompiler.link(List.of(ptx), CompileOptions.defaults().withArchitecture(chosen));
      spec.commandLine().getOut().println("Registers and shared memory are for " + chosen + ".");
      return cubin.getKernels().stream()
          .collect(Collectors.toMap(KernelInfo::getSymbol, kernel -> kernel));
    } catch (CompileException e) {
      spec.commandLine()
          .getErr()
          .println("warning: cannot count registers or shared memory:\n" + e.getMessage());
      return Map.of();
    }
  }

  private static void print(KernelInfo kernel, PrintWriter out) {
    String parameters =
        kernel.getParameters().stream()
            .map(parameter -> parameter.size() + " at " + parameter.offset())
            .collect(Collectors.joining(", "));
    out.println();
    out.println(kernel.getSignature());
    out.println("  symbol           " + kernel.getSymbol());
    out.println("  parameter bytes  " + (parameters.isEmpty() ? "none" : parameters));
    out.println("  registers        " + figure(kernel.getRegisters()));
    out.println("  shared bytes     " + figure(kernel.getSharedBytes()));
  }

  private static String figure(OptionalInt value) {
    return value.isPresent() ? Integer.toString(value.getAsInt()) : "unknown";
  }
}
