package com.ibm.cuda.internal;

import java.util.Locale;
import java.util.Optional;

/**
 * The setting {@code x.y} is the property {@code cuda4j.x.y}, else the variable {@code CUDA4J_X_Y}.
 */
public final class Settings {
  private Settings() {}

  /**
   * Reads a setting. An empty value counts as unset.
   *
   * @param name its name, without {@code cuda4j.}
   * @return its value
   */
  public static Optional<String> get(String name) {
    String value = System.getProperty("cuda4j." + name, "");
    if (value.isEmpty()) {
      value = System.getenv("CUDA4J_" + name.toUpperCase(Locale.ROOT).replace('.', '_'));
    }
    return value == null || value.isEmpty() ? Optional.empty() : Optional.of(value);
  }

  /**
   * Reads a setting that is {@code true} or {@code false}. Anything else is reported and ignored.
   *
   * @param name its name, without {@code cuda4j.}
   * @param otherwise the value if it is unset, or a security manager withholds it
   * @return its value
   */
  public static boolean isOn(String name, boolean otherwise) {
    String value;
    try {
      value = get(name).orElse("").strip();
    } catch (SecurityException withheld) {
      return otherwise;
    }
    if (value.equalsIgnoreCase("true") || value.equalsIgnoreCase("false")) {
      return Boolean.parseBoolean(value);
    }
    if (!value.isEmpty()) {
      Log.warn("ignoring cuda4j." + name + "=" + value + ": expected true or false", null);
    }
    return otherwise;
  }
}
