package com.ibm.cuda.profiling;

/** A usual mistake that a {@link Profile} shows, and what to do about it. */
public final class Advice {
  /** The mistakes that are looked for. */
  public enum Kind {
    /** Most copies are so small that their fixed cost outweighs their data. */
    TINY_COPIES,
    /** Nearly every launch is followed by a wait, so the host and the device take turns. */
    WAIT_AFTER_EVERY_LAUNCH,
    /** Memory is freed and allocated again and again, outside a pool. */
    ALLOCATION_IN_A_LOOP,
    /** A kernel that takes much of the time can use little of the device. */
    LOW_OCCUPANCY
  }

  private final Kind kind;
  private final String text;

  Advice(Kind kind, String text) {
    this.kind = kind;
    this.text = text;
  }

  /** {@return which mistake it is} */
  public Kind getKind() {
    return kind;
  }

  /** {@return the evidence and the remedy, in a few sentences} */
  @Override
  public String toString() {
    return text;
  }
}
