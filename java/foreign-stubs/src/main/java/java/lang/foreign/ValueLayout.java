package java.lang.foreign;

public interface ValueLayout extends MemoryLayout {
  interface OfInt extends ValueLayout {}

  interface OfLong extends ValueLayout {}

  OfInt JAVA_INT = null;
  OfLong JAVA_LONG = null;
}
