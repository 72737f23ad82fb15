package com.ibm.cuda.internal;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A capture in progress: the streams that are part of it, and what their work uses. */
public final class Capture {
  private final Holdings holdings;
  private final Allocation.@Nullable Tracker ownMemory;
  private final List<Runnable> atEnd = new ArrayList<>();
  private final List<StreamState> streams = new ArrayList<>();
  private boolean ended;

  /**
   * Starts with no stream.
   *
   * @param holdings where to keep what the work uses
   * @param ownMemory the tracker of the graph's own allocations, if it can have any
   */
  public Capture(Holdings holdings, Allocation.@Nullable Tracker ownMemory) {
    this.holdings = holdings;
    this.ownMemory = ownMemory;
  }

  /** {@return where to keep what the work uses} */
  public Holdings holdings() {
    return holdings;
  }

  /** {@return the tracker of the graph's own allocations, if it can have any} */
  public Allocation.@Nullable Tracker ownMemory() {
    return ownMemory;
  }

  /**
   * Makes a stream part of the capture, unless that has ended. The stream is not released before
   * the end.
   *
   * @param stream a stream that the caller is using
   */
  public synchronized void join(StreamState stream) {
    if (!ended && stream.capture == null) {
      stream.handle.retain();
      stream.capture = this;
      streams.add(stream);
      if (stream.inPartition) {
        holdings.keepPlace(stream.handle);
      }
    }
  }

  /**
   * Runs a task when the capture has ended, which may be now.
   *
   * @param task what must not be captured
   */
  public void afterEnd(Runnable task) {
    synchronized (this) {
      if (!ended) {
        atEnd.add(task);
        return;
      }
    }
    task.run();
  }

  /** {@return whether {@link #end} has been called} */
  public synchronized boolean hasEnded() {
    return ended;
  }

  /** Follows the end of the driver's capture. */
  public void end() {
    synchronized (this) {
      ended = true;
      streams.forEach(stream -> stream.capture = null);
    }
    atEnd.forEach(Runnable::run);
    streams.forEach(stream -> stream.handle.leave());
  }
}
