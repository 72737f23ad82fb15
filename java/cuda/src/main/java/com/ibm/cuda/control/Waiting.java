package com.ibm.cuda.control;

/** What a thread does while it waits for a device. */
public enum Waiting {
  /** The driver chooses, and spins unless the host has few cores. */
  AUTOMATIC(0, 1),
  /** It keeps a core busy, and sees the end soonest. */
  SPIN(1, 2),
  /** It spins, but lets other threads have the core. */
  YIELD(2, 3),
  /** It sleeps until it is woken. */
  BLOCK(4, 4);

  /** The value among a context's flags. */
  final int flag;

  /** The value as a stream's policy. */
  final int policy;

  Waiting(int flag, int policy) {
    this.flag = flag;
    this.policy = policy;
  }
}
