package java.lang.foreign;

import java.lang.invoke.MethodHandle;

public interface Linker {
  interface Option {}

  static Linker nativeLinker() {
    throw new LinkageError();
  }

  MethodHandle downcallHandle(
      MemorySegment function, FunctionDescriptor descriptor, Option... options);
}
