package com.ibm.cuda.internal;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.security.AccessController;
import java.security.PrivilegedAction;
import java.util.List;
import java.util.Locale;

/**
 * Loads {@code libcuda4j29}: the runtime's or the user's if there is one, else the one in the JAR.
 */
public final class NativeLibrary {
  private static final String NAME = "cuda4j29";
  private static final String CPU_DEVICE = "cuda4j_cpu";

  private static boolean loaded;

  private NativeLibrary() {}

  /**
   * Loads the library, unless that has been done.
   *
   * @throws UnsatisfiedLinkError if it cannot be loaded; the message says why, and what to set
   */
  @SuppressWarnings("removal") // Java 17 still has the security manager.
  public static synchronized void load() {
    if (!loaded) {
      loaded = AccessController.doPrivileged(new Load());
    }
  }

  private static final class Load implements PrivilegedAction<Boolean> {
    @Override
    public Boolean run() {
      try {
        System.loadLibrary(NAME);
      } catch (UnsatisfiedLinkError notInstalled) {
        loadFromJar(notInstalled);
      } catch (IllegalCallerException denied) {
        Module module = NativeLibrary.class.getModule();
        String flag =
            "--enable-native-access=" + (module.isNamed() ? module.getName() : "ALL-UNNAMED");
        throw failure("cuda4j is denied native access. Start Java with " + flag, denied);
      }
      return true;
    }
  }

  private static void loadFromJar(UnsatisfiedLinkError notInstalled) {
    if (NativeLibrary.class.getResource(resource(NAME)) == null) {
      throw failure(
          "cuda4j has no native library for " + platform() + ", and java.library.path has none",
          notInstalled);
    }
    StringBuilder attempts = new StringBuilder();
    for (String parent : unpackingFolders()) {
      try {
        loadThrough(Path.of(parent));
        return;
      } catch (IOException | InvalidPathException | UnsatisfiedLinkError failed) {
        attempts.append("\n  ").append(parent).append(": ").append(failed);
      }
    }
    throw failure(
        "cuda4j cannot unpack and load its native library. Set the property cuda4j.tmpdir to a"
            + " folder that can be written and is not mounted noexec. Tried:"
            + attempts,
        notInstalled);
  }

  private static List<String> unpackingFolders() {
    String chosen = Settings.get("tmpdir").orElse(null);
    return chosen != null
        ? List.of(chosen)
        : List.of(System.getProperty("java.io.tmpdir"), System.getProperty("user.home"));
  }

  /**
   * A folder that is new and private cannot be tampered with, or shared with another JVM or class
   * loader.
   */
  private static void loadThrough(Path parent) throws IOException {
    Path folder = Files.createTempDirectory(parent, "cuda4j-").toRealPath();
    folder.toFile().deleteOnExit();
    try {
      // The driver layer opens the CPU device by its path, and finds it loaded although the file
      // has gone.
      if (List.of("cpu", "auto").contains(Settings.get("driver").orElse("gpu"))) {
        unpackAndLoad(CPU_DEVICE, folder);
      }
      unpackAndLoad(NAME, folder);
    } finally {
      deleteIfPossible(folder);
    }
  }

  private static void unpackAndLoad(String library, Path folder) throws IOException {
    Path file = folder.resolve(System.mapLibraryName(library));
    try (InputStream contents = NativeLibrary.class.getResourceAsStream(resource(library))) {
      if (contents != null) {
        Files.copy(contents, file);
        System.load(file.toString());
      }
    } finally {
      deleteIfPossible(file);
    }
  }

  /** Windows and NFS keep a library that is in use. */
  private static void deleteIfPossible(Path path) {
    if (!path.toFile().delete()) {
      path.toFile().deleteOnExit();
    }
  }

  private static String resource(String library) {
    return platform() + "/" + System.mapLibraryName(library);
  }

  private static String platform() {
    String system = System.getProperty("os.name").toLowerCase(Locale.ROOT).split(" ", 2)[0];
    return system + "-" + System.getProperty("os.arch").replace("amd64", "x86_64");
  }

  private static UnsatisfiedLinkError failure(String message, Throwable cause) {
    UnsatisfiedLinkError error = new UnsatisfiedLinkError(message);
    error.initCause(cause);
    return error;
  }
}
