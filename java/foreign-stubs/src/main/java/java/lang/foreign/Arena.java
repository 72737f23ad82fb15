package java.lang.foreign;

public interface Arena extends AutoCloseable {
  static Arena global() {
    throw new LinkageError();
  }

  static Arena ofConfined() {
    throw new LinkageError();
  }

  static Arena ofShared() {
    throw new LinkageError();
  }

  MemorySegment allocate(long bytes, long alignment);

  @Override
  void close();
}
