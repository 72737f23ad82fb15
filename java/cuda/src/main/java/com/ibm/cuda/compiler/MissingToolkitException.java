package com.ibm.cuda.compiler;

/**
 * NVRTC, nvJitLink or the device runtime is missing or cannot be loaded. The message says where it
 * was looked for and how to install it.
 */
public final class MissingToolkitException extends CompileException {
  private static final long serialVersionUID = 1L;

  MissingToolkitException(String message) {
    super(message, "");
  }
}
