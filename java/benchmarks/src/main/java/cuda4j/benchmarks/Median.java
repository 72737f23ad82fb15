package cuda4j.benchmarks;

import java.util.Arrays;

/** How every benchmark sums up its samples. */
public final class Median {
  private Median() {}

  /** Gives the middle value, or the greater of the middle two. */
  public static double of(double[] values) {
    double[] sorted = Arrays.stream(values).sorted().toArray();
    return sorted[sorted.length / 2];
  }
}
