package com.ibm.cuda.compiler;

/** The forms that compiled code takes. */
public enum CodeFormat {
  /** Portable assembly text, which the driver finishes for the device that loads it. */
  PTX,
  /** Machine code for one architecture. */
  CUBIN,
  /** The input of link-time optimisation. It must be linked before it can be loaded. */
  LTO_IR
}
