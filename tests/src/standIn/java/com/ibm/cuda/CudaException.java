package com.ibm.cuda;

final class CudaException extends Exception {
  private static final long serialVersionUID = 1;

  final int code;

  public CudaException(int code) {
    this.code = code;
  }

  @Override
  public String getMessage() {
    return "code " + code;
  }
}
