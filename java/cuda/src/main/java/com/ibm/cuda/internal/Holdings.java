package com.ibm.cuda.internal;

import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** What a graph keeps alive, whatever the program closes. */
public final class Holdings {
  private final Set<NativeHandle> handles = new HashSet<>();
  private final Set<NativeHandle> places = new HashSet<>();
  private final Set<Allocation.Tracker> trackers = new HashSet<>();

  /** Holds nothing yet. */
  public Holdings() {}

  /**
   * Keeps an object alive until {@link #release}.
   *
   * @param handle an object that the caller is using
   */
  public synchronized void keep(NativeHandle handle) {
    if (handles.add(handle)) {
      handle.retain();
    }
  }

  /** Keeps what decides where nodes run, which no update changes. */
  synchronized void keepPlace(NativeHandle handle) {
    keep(handle);
    places.add(handle);
  }

  /**
   * Takes over what outlasts an update.
   *
   * @param earlier the holdings that these replace, which are not released meanwhile
   */
  public void succeed(Holdings earlier) {
    earlier.places().forEach(this::keepPlace);
  }

  /**
   * Notes memory that must hear of each launch.
   *
   * @param tracker the memory's tracker
   */
  public synchronized void follow(Allocation.Tracker tracker) {
    trackers.add(tracker);
  }

  /**
   * Also keeps what another keeps.
   *
   * @param other holdings that are not released meanwhile
   */
  public void keepAll(Holdings other) {
    other.handles().forEach(this::keep);
    other.trackers().forEach(this::follow);
    succeed(other);
  }

  /** {@return the memory that must hear of each launch} */
  public synchronized List<Allocation.Tracker> trackers() {
    return List.copyOf(trackers);
  }

  private synchronized List<NativeHandle> handles() {
    return List.copyOf(handles);
  }

  private synchronized List<NativeHandle> places() {
    return List.copyOf(places);
  }

  /** Lets everything go, which may wait for the device. */
  public void release() {
    List<NativeHandle> held;
    synchronized (this) {
      held = handles();
      handles.clear();
      places.clear();
      trackers.clear();
    }
    held.forEach(NativeHandle::leave);
  }
}
