package com.ibm.cuda;

/** What a device may do to some memory. Work that does more faults, which is fatal. */
public enum MemoryAccess {
  /** Nothing. */
  NONE,
  /** Read it. */
  READ,
  /** Read it and write it. */
  READ_WRITE
}
