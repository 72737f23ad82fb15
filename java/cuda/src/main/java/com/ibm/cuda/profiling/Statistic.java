package com.ibm.cuda.profiling;

import com.ibm.cuda.profiling.TraceRecord.Kind;

/** The records of one kind and name in a {@link Profile}, added up. */
public final class Statistic {
  private final Kind kind;
  private final String name;
  private long count;
  private long totalNanos;
  private long minNanos = Long.MAX_VALUE;
  private long maxNanos;
  private long bytes;
  private double squaredDeviations;
  private double share;

  Statistic(Kind kind, String name) {
    this.kind = kind;
    this.name = name;
  }

  void add(TraceRecord record) {
    long nanos = record.getDurationNanos();
    double fromOldMean = count == 0 ? 0 : nanos - getMeanNanos();
    count++;
    totalNanos += nanos;
    squaredDeviations += fromOldMean * (nanos - getMeanNanos());
    minNanos = Math.min(minNanos, nanos);
    maxNanos = Math.max(maxNanos, nanos);
    bytes += record instanceof TraceRecord.Task task ? task.getBytes() : 0;
  }

  /** The heading that it goes under: the kinds of task share one. */
  Kind section() {
    return kind == Kind.CALL || kind == Kind.RANGE ? kind : Kind.KERNEL;
  }

  void setShareOf(long sectionNanos) {
    share = totalNanos / (double) Math.max(1, sectionNanos);
  }

  /** {@return the records' kind} */
  public Kind getKind() {
    return kind;
  }

  /** {@return their name} */
  public String getName() {
    return name;
  }

  /** {@return how many there are} */
  public long getCount() {
    return count;
  }

  /** {@return their time as a share, from 0 to 1, of that of all tasks, all calls or all ranges} */
  public double getShare() {
    return share;
  }

  /** {@return the sum of their durations} */
  public long getTotalNanos() {
    return totalNanos;
  }

  /** {@return their mean duration} */
  public double getMeanNanos() {
    return totalNanos / (double) count;
  }

  /** {@return the sample standard deviation of their durations, or 0 if there is only one} */
  public double getDeviationNanos() {
    return count < 2 ? 0 : Math.sqrt(Math.max(0, squaredDeviations) / (double) (count - 1));
  }

  /** {@return the shortest duration} */
  public long getMinNanos() {
    return minNanos;
  }

  /** {@return the longest duration} */
  public long getMaxNanos() {
    return maxNanos;
  }

  /** {@return the bytes that they copied or filled, or 0} */
  public long getBytes() {
    return bytes;
  }

  /** {@return the name, the count and the total time} */
  @Override
  public String toString() {
    return name + " x " + count + ", " + Table.duration((double) totalNanos);
  }
}
