package com.ibm.cuda.compiler;

import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** One error, warning or note from the compiler or linker. */
public final class Diagnostic {
  /** How serious a diagnostic is. */
  public enum Severity {
    /** Information, or more about the diagnostic before it. */
    NOTE,
    /** A likely mistake that does not stop compilation. */
    WARNING,
    /** A reason that compilation failed. */
    ERROR
  }

  private final Severity severity;
  private final String file;
  private final int line;
  private final int column;
  private final String text;
  private final String excerpt;

  Diagnostic(Severity severity, String file, int line, int column, String text, String excerpt) {
    this.severity = severity;
    this.file = file;
    this.line = line;
    this.column = column;
    this.text = text;
    this.excerpt = excerpt;
  }

  /**
   * Returns how serious this is.
   *
   * @return the severity
   */
  public Severity getSeverity() {
    return severity;
  }

  /**
   * Returns the source or header that this is about.
   *
   * @return its name, or an empty string if this is about no one file
   */
  public String getFile() {
    return file;
  }

  /**
   * Returns the line.
   *
   * @return the line, counted from 1, or 0 if there is none
   */
  public int getLine() {
    return line;
  }

  /**
   * Returns the column, in characters. A tab counts as one.
   *
   * @return the column, counted from 1, or 0 if there is none
   */
  public int getColumn() {
    return column;
  }

  /**
   * Returns what the compiler said.
   *
   * @return the text, with any details, such as a template's instantiations, on further lines
   */
  public String getText() {
    return text;
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Diagnostic && toString().equals(other.toString());
  }

  @Override
  public int hashCode() {
    return toString().hashCode();
  }

  /** Returns {@code file:line:column: severity: text}, then the source line and a caret. */
  @Override
  public String toString() {
    String place = file + (line > 0 ? ":" + line : "") + (column > 0 ? ":" + column : "");
    String label = severity.name().toLowerCase(Locale.ROOT);
    return (place.isEmpty() ? "" : place + ": ")
        + (label + ": " + text.replace("\n", "\n    "))
        + (excerpt.isEmpty() ? "" : "\n" + excerpt);
  }
}
