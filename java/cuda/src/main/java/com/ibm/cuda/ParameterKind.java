package com.ibm.cuda;

import java.util.List;
import java.util.Set;

/** What a kernel's parameter holds, as far as its C++ type tells. */
enum ParameterKind {
  POINTER,
  FLOATING,
  INTEGER,
  /** A named type, such as a struct or an enumeration, or any of an {@code extern "C"} kernel. */
  UNKNOWN;

  private static final Set<String> INTEGER_WORDS =
      Set.of("bool", "signed", "unsigned", "char", "short", "int", "long");

  static ParameterKind of(KernelSignature.Parameter parameter) {
    String type = parameter.type().orElse("");
    if (type.equals("float") || type.equals("double")) {
      return FLOATING;
    }
    if (type.replace(" const", "")
        .replace(" volatile", "")
        .replace(" restrict", "")
        .endsWith("*")) {
      return POINTER;
    }
    return INTEGER_WORDS.containsAll(List.of(type.split(" ", -1))) ? INTEGER : UNKNOWN;
  }
}
