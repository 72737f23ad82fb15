package com.ibm.cuda.compiler;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.ibm.cuda.compiler.Diagnostic.Severity;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Turns the logs of NVRTC, its assembler and nvJitLink into diagnostics. */
final class LogParser {
  private static final String SEVERITY =
      "(?:catastrophic |internal |command-line )?"
          + "(?<severity>error|fatal|warning|remark|note|info)(?: #[\\w-]+)?\\s*: ?(?<text>.*)";

  /** Such as {@code k.cu(3): warning #177-D: text}. */
  private static final Pattern IN_FILE =
      Pattern.compile("(?<file>\\S.*?)\\((?<line>\\d{1,9})\\): " + SEVERITY, Pattern.DOTALL);

  /** Such as {@code ptxas fatal : text}. A line number here is one of PTX that nobody has seen. */
  private static final Pattern ELSEWHERE =
      Pattern.compile("(?:\\S.*? )??" + SEVERITY, Pattern.CASE_INSENSITIVE | Pattern.DOTALL);

  private static final String SUPPRESSION_ADVICE = "Remark: The warnings can be suppressed";

  /** What NVRTC puts before a quoted source line and its caret. */
  private static final String INDENT = "  ";

  private LogParser() {}

  static List<Diagnostic> parse(String log) {
    List<String> lines = log.lines().toList();
    List<Diagnostic> diagnostics = new ArrayList<>();
    for (int next = 0; next < lines.size(); ) {
      String head = lines.get(next++);
      int first = next;
      while (next < lines.size() && lines.get(next).startsWith(INDENT)) {
        next++;
      }
      List<String> body = lines.subList(first, next);
      Matcher inFile = IN_FILE.matcher(head);
      Matcher elsewhere = ELSEWHERE.matcher(head);
      if (inFile.matches()) {
        int line = Integer.parseInt(inFile.group("line"));
        diagnostics.add(diagnostic(inFile, inFile.group("file"), line, body));
      } else if (elsewhere.matches() && !head.startsWith(SUPPRESSION_ADVICE)) {
        diagnostics.add(diagnostic(elsewhere, "", 0, body));
      }
    }
    return List.copyOf(diagnostics);
  }

  private static Diagnostic diagnostic(Matcher head, String file, int line, List<String> body) {
    StringBuilder text = new StringBuilder(head.group("text").strip());
    String excerpt = "";
    int column = 0;
    for (int i = 0; i < body.size(); i++) {
      if (i + 1 < body.size() && body.get(i + 1).strip().equals("^")) {
        String source = body.get(i++);
        // NVRTC places the caret by bytes.
        byte[] bytes = source.getBytes(UTF_8);
        String before =
            new String(bytes, 0, Math.min(body.get(i).indexOf('^'), bytes.length), UTF_8);
        column = before.codePointCount(0, before.length()) - INDENT.length() + 1;
        excerpt = source + "\n" + before.replaceAll("[^\t]", " ") + "^";
      } else if (!body.get(i).isBlank()) {
        text.append('\n').append(body.get(i).strip());
      }
    }
    Severity severity =
        switch (head.group("severity").toLowerCase(Locale.ROOT)) {
          case "error", "fatal" -> Severity.ERROR;
          case "warning" -> Severity.WARNING;
          default -> Severity.NOTE;
        };
    return new Diagnostic(severity, file, line, column, text.toString(), excerpt);
  }
}
