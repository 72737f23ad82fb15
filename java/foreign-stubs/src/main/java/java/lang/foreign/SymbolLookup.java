package java.lang.foreign;

import java.util.Optional;

public interface SymbolLookup {
  static SymbolLookup libraryLookup(String name, Arena arena) {
    throw new LinkageError();
  }

  Optional<MemorySegment> find(String name);
}
