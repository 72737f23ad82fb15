package com.ibm.cuda.internal;

import com.ibm.cuda.MemoryAccess;

/** The driver's numbers for {@link MemoryAccess}. */
public final class AccessFlags {
  private AccessFlags() {}

  /**
   * Encodes rights.
   *
   * @param access the rights
   * @return a {@code CUmemAccess_flags}
   */
  public static int of(MemoryAccess access) {
    return switch (access) {
      case NONE -> 0;
      case READ -> 1;
      case READ_WRITE -> 3;
    };
  }

  /**
   * Decodes rights.
   *
   * @param flags a {@code CUmemAccess_flags}
   * @return the rights
   */
  public static MemoryAccess decode(int flags) {
    return flags == 0
        ? MemoryAccess.NONE
        : flags == 1 ? MemoryAccess.READ : MemoryAccess.READ_WRITE;
  }
}
