package com.ibm.cuda.compiler;

/** Checks on text that is passed to the compiler. */
final class TextChecks {
  private TextChecks() {}

  /** NVRTC would silently drop whatever follows a line break or a NUL. */
  static boolean isLine(String text) {
    return !text.isBlank()
        && text.indexOf('\n') < 0
        && text.indexOf('\r') < 0
        && text.indexOf(0) < 0;
  }

  /** An identifier, and perhaps parameters. A regular expression would slow a warm start. */
  static boolean isMacroName(String text) {
    int length = 0;
    while (length < text.length() && Character.isJavaIdentifierPart(text.charAt(length))) {
      length++;
    }
    boolean endsWell =
        length == text.length() || (text.charAt(length) == '(' && text.endsWith(")"));
    return length > 0 && !Character.isDigit(text.charAt(0)) && endsWell && text.indexOf('=') < 0;
  }

  static String requireLine(String what, String text) {
    if (!isLine(text)) {
      throw new IllegalArgumentException(what + " must be one line of text, not '" + text + "'");
    }
    return text;
  }
}
