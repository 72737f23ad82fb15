package com.ibm.cuda.compiler;

import com.ibm.cuda.compiler.Location.File;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Finds the headers of one source for the native compiler, and remembers its answers. So a template
 * that is instantiated later sees the files as they were when its module was loaded.
 */
final class Includes {
  final CudaSource source;
  private final List<Path> folders;
  private final Map<String, File> files = new HashMap<>();
  private final Map<List<Object>, Optional<File>> answers = new HashMap<>();

  Includes(CudaSource source, List<Path> folders) {
    this.source = source;
    this.folders = folders;
    files.put(source.main.name, source.main);
    files.putAll(source.headers);
  }

  /**
   * Returns the name of the file that a directive in {@code includer} means, if it is the user's.
   */
  synchronized @Nullable String find(String includer, String name, boolean quoted)
      throws CompileException {
    List<Object> question = List.of(includer, name, quoted);
    Optional<File> answer = answers.get(question);
    if (answer == null) {
      try {
        answer = Optional.ofNullable(search(file(includer), name, quoted));
      } catch (IOException e) {
        throw new CompileException("error: cannot read " + name + " for " + includer + ": " + e);
      }
      answers.put(question, answer);
    }
    if (answer.isEmpty()) {
      return null;
    }
    files.putIfAbsent(answer.get().name, answer.get());
    return answer.get().name;
  }

  /** Returns the text of the source, of a header given with it, or of one that was found. */
  synchronized byte[] read(String name) {
    return file(name).text;
  }

  private File file(String name) {
    return Objects.requireNonNull(files.get(name), name);
  }

  private @Nullable File search(File includer, String name, boolean quoted) throws IOException {
    File found = quoted ? source.headers.get(Location.sibling(includer.name, name)) : null;
    if (found == null) {
      found = source.headers.get(Location.sibling("", name));
    }
    if (found == null && quoted) {
      found = includer.location.readBeside(name);
    }
    if (found == null && name.startsWith("/")) {
      found = Location.OnFileSystem.read(Path.of("/"), name);
    }
    for (int i = 0; found == null && i < folders.size(); i++) {
      found = Location.OnFileSystem.read(folders.get(i), name);
    }
    return found;
  }
}
