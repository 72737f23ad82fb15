package com.ibm.cuda.internal;

import org.jspecify.annotations.Nullable;

/** Reports what has no caller to be thrown to. */
public final class Log {
  private Log() {}

  /**
   * Writes a warning to the system logger {@code com.ibm.cuda}.
   *
   * @param message what happened
   * @param cause the exception behind it, if any
   */
  public static void warn(String message, @Nullable Throwable cause) {
    System.getLogger("com.ibm.cuda").log(System.Logger.Level.WARNING, message, cause);
  }
}
