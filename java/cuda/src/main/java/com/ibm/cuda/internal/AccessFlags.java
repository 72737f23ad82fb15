package com.ibm.cuda.internal;

import com.ibm.cuda.MemoryAccess;

/** The driver's numbers for {@link MemoryAccess}. */
public final class AccessFlags {
  private static final int PROT_NONE = 0;
  private static final int PROT_READ = 1;
  private static final int PROT_READWRITE = 3;

  private AccessFlags() {}

  /**
   * Encodes rights.
   *
   * @param access the rights
   * @return a {@code CUmemAccess_flags}
   */
  public static int of(MemoryAccess access) {
    return switch (access) {
      case NONE -> PROT_NONE;
      case READ -> PROT_READ;
      case READ_WRITE -> PROT_READWRITE;
    };
  }

  /**
   * Decodes rights.
   *
   * @param flags a {@code CUmemAccess_flags}
   * @return the rights
   */
  public static MemoryAccess decode(int flags) {
    return flags == PROT_NONE
        ? MemoryAccess.NONE
        : flags == PROT_READ ? MemoryAccess.READ : MemoryAccess.READ_WRITE;
  }
}
