package com.ibm.cuda.compiler;

import com.ibm.cuda.internal.Settings;
import java.io.File;
import org.jspecify.annotations.Nullable;

/** Where the disk cache is, and how large it may grow. */
final class CacheSettings {
  static final String OFF = "off";

  private static final int DEFAULT_MEBIBYTES = 512;

  private CacheSettings() {}

  /** Returns the folder, or null if there is to be no cache. */
  static @Nullable String folder(CompileOptions options) {
    String chosen =
        options.values.cache != null ? options.values.cache : Settings.get("cache").orElse(null);
    if (chosen != null) {
      return chosen.equalsIgnoreCase(OFF) ? null : chosen;
    }
    File caches = new File(System.getenv().getOrDefault("XDG_CACHE_HOME", ""));
    if (!caches.isAbsolute()) {
      caches = new File(System.getProperty("user.home"), ".cache");
    }
    // A user with no home, as in many containers, has "?" for one.
    return caches.isAbsolute() ? new File(caches, "cuda4j").getPath() : null;
  }

  static long maxBytes() {
    String size = Settings.get("cache.size").orElse(null);
    if (size != null && !size.matches("\\d{1,9}")) {
      throw new IllegalArgumentException("cuda4j.cache.size must be a number of MiB, not " + size);
    }
    return (size == null ? DEFAULT_MEBIBYTES : Long.parseLong(size)) << 20;
  }
}
