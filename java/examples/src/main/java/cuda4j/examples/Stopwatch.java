package cuda4j.examples;

/** Times stages that follow one another, and shows them as a table. */
final class Stopwatch {
  private final StringBuilder table = new StringBuilder();
  private long start = System.nanoTime();

  /** Ends a stage and starts the next. */
  void lap(String stage) {
    table.append("  %-14s%9.2f ms%n".formatted(stage, (System.nanoTime() - start) / 1e6));
    start = System.nanoTime();
  }

  @Override
  public String toString() {
    return table.toString();
  }
}
