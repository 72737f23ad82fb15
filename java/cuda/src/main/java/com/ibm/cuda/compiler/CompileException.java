package com.ibm.cuda.compiler;

import java.util.List;
import java.util.stream.Collectors;

/** Compiling or linking failed. The message lists the diagnostics as a compiler prints them. */
public sealed class CompileException extends Exception permits MissingToolkitException {
  private static final long serialVersionUID = 1L;

  /** What the compiler or linker wrote. */
  private final String log;

  CompileException(String log) {
    this(describe(log), log);
  }

  CompileException(String message, String log) {
    super(message);
    this.log = log;
  }

  private static String describe(String log) {
    List<Diagnostic> diagnostics = LogParser.parse(log);
    return diagnostics.isEmpty()
        ? log
        : diagnostics.stream().map(Diagnostic::toString).collect(Collectors.joining("\n"));
  }

  /**
   * Returns the errors, with the warnings and notes among them.
   *
   * @return the diagnostics, in the order they were reported
   */
  public List<Diagnostic> getDiagnostics() {
    return LogParser.parse(log);
  }

  /**
   * Returns the log in the compiler's own format.
   *
   * @return the log, which is empty if the compiler never ran
   */
  public String getLog() {
    return log;
  }
}
