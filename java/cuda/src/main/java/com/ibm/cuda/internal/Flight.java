package com.ibm.cuda.internal;

import com.ibm.cuda.CudaBuffer.Kind;
import com.ibm.cuda.CudaGrid;
import org.jspecify.annotations.Nullable;

/**
 * Sends events to Java's flight recorder, without loading any of its classes until it is in use.
 * Each {@code begin} gives null if nothing is recording, and otherwise what its {@code end} needs.
 */
public final class Flight {
  /** JFR sets this when a recording first goes to disk, as they do by default. */
  private static final String REPOSITORY = "jdk.jfr.repository";

  // These only ever turn true, so a thread that sees one late loses nothing but a few events.
  static boolean hasLaunched;
  private static boolean isInUse;
  private static boolean isOutOfReach;

  private Flight() {}

  private static boolean isInUse() {
    if (!isInUse && !isOutOfReach) {
      try {
        if (System.getProperty(REPOSITORY) != null) {
          look();
        }
      } catch (SecurityException withheld) {
        isOutOfReach = true;
      }
    }
    return isInUse;
  }

  /** Asks JFR itself, which loads one of its classes. True if the answer will not change. */
  static boolean look() {
    if (ModuleLayer.boot().findModule("jdk.jfr").isEmpty()) {
      isOutOfReach = true;
    } else if (FlightEvents.isRecorderThere()) {
      isInUse = true;
    }
    return isInUse || isOutOfReach;
  }

  /** {@return the event of a launch that is about to be queued} */
  public static @Nullable Object beginLaunch() {
    if (!hasLaunched) {
      hasLaunched = true;
      return isInUse() ? FlightEvents.Launch.start() : null;
    }
    // Reading the property would add 1% to a launch, so later ones rely on others having looked.
    return isInUse ? FlightEvents.Launch.start() : null;
  }

  /**
   * Follows a launch.
   *
   * @param event from {@link #beginLaunch}
   * @param deviceId the device
   * @param kernel the kernel's name
   * @param grid its grid, or null for a graph
   */
  public static void endLaunch(
      @Nullable Object event, int deviceId, String kernel, @Nullable CudaGrid grid) {
    if (event != null) {
      ((FlightEvents.Launch) event).finish(deviceId, kernel, grid);
    }
  }

  /** {@return the event of a copy that is about to be made or queued} */
  public static @Nullable Object beginCopy() {
    return isInUse() ? FlightEvents.Copy.start() : null;
  }

  /**
   * Follows a copy between buffers or arrays.
   *
   * @param event from {@link #beginCopy}
   * @param deviceId the device
   * @param source the kind of buffer that is read, or null for an array
   * @param target the same for what is written
   * @param bytes the size
   */
  public static void endCopy(
      @Nullable Object event,
      int deviceId,
      @Nullable Kind source,
      @Nullable Kind target,
      long bytes) {
    if (event != null) {
      ((FlightEvents.Copy) event).finish(deviceId, nameOf(source), nameOf(target), bytes);
    }
  }

  private static String nameOf(@Nullable Kind kind) {
    return kind == null ? "ARRAY" : kind.name();
  }

  /**
   * Follows a copy between a buffer and Java's memory.
   *
   * @param event from {@link #beginCopy}
   * @param deviceId the device
   * @param kind the kind of buffer
   * @param isUpload whether the buffer is written
   * @param bytes the size
   */
  public static void endHostCopy(
      @Nullable Object event, int deviceId, Kind kind, boolean isUpload, long bytes) {
    if (event != null) {
      ((FlightEvents.Copy) event)
          .finish(
              deviceId, isUpload ? "JAVA" : kind.name(), isUpload ? kind.name() : "JAVA", bytes);
    }
  }

  /** {@return the event of a compilation or link that is about to start} */
  public static @Nullable Object beginCompilation() {
    return isInUse() ? FlightEvents.Compilation.start() : null;
  }

  /**
   * Follows a compilation or link.
   *
   * @param event from {@link #beginCompilation}
   * @param name the name of the result
   * @param format its format
   * @param isCached whether it came from the cache
   */
  public static void endCompilation(
      @Nullable Object event, String name, String format, boolean isCached) {
    if (event != null) {
      ((FlightEvents.Compilation) event).finish(name, format, isCached);
    }
  }

  static void allocated(Ledger.Entry entry) {
    if (isInUse()) {
      FlightEvents.Allocation.record(entry);
    }
  }
}
