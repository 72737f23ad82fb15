package com.ibm.cuda;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertThrows;

import java.io.IOException;
import java.io.InputStream;
import org.junit.jupiter.api.function.Executable;

/** Loads the library as OpenJ9's classes do, and runs the scenario that its argument names. */
public final class DropIn {
  static final int DEVICE = 0;
  static final int INVALID_VALUE = 11;
  static final int NO_DEVICE = 38;
  static final int PTX = 4;

  private DropIn() {}

  public static void main(String[] arguments) throws Exception {
    System.loadLibrary("cuda4j29");
    assertEquals(0, Cuda.initialize(CudaException.class, Runnable.class.getMethod("run")));
    switch (arguments[0]) {
      case "use" -> ProperUse.run();
      case "misuse" -> Misuse.run();
      case "no device" -> withoutADevice();
      default -> throw new IllegalArgumentException(arguments[0]);
    }
  }

  static void assertCode(int code, Executable call) {
    assertEquals(code, assertThrows(CudaException.class, call).code);
  }

  static byte[] ptx(String name) throws IOException {
    try (InputStream in = DropIn.class.getResourceAsStream("/cuda4j/tests/api/" + name + ".ptx")) {
      return in.readAllBytes();
    }
  }

  static void launch(long function, long stream, long... arguments) throws CudaException {
    CudaFunction.launch(DEVICE, function, 1, 1, 1, 1, 1, 1, 0, stream, arguments);
  }

  private static void withoutADevice() throws CudaException {
    assertEquals(0, Cuda.getDeviceCount());
    assertCode(NO_DEVICE, Cuda::getDriverVersion);
    assertCode(NO_DEVICE, Cuda::getRuntimeVersion);
    assertCode(NO_DEVICE, () -> Cuda.allocatePinnedBuffer(4));
    assertCode(NO_DEVICE, () -> CudaBuffer.allocate(DEVICE, 4));
    for (int code : new int[] {0, NO_DEVICE, -500}) {
      assertFalse(Cuda.getErrorMessage(code).isBlank());
    }
    assertNull(Cuda.getErrorMessage(123_456));
    assertNull(Cuda.getErrorMessage(Integer.MIN_VALUE));

    // The last of a repeated code counts, and an unpaired one is ignored.
    long options = CudaJitOptions.create(new int[] {1, 32, 4, 100, 1, 64, 99});
    assertEquals(64, CudaJitOptions.getThreadsPerBlock(options));
    assertEquals("", CudaJitOptions.getInfoLogBuffer(options));
    assertEquals("", CudaJitOptions.getErrorLogBuffer(options));
    assertEquals(0, CudaJitOptions.getWallTime(options));
    CudaJitOptions.destroy(options);
    CudaJitOptions.destroy(CudaJitOptions.create(new int[0]));
    for (int[] pair : new int[][] {{-1, 0}, {3, 8}, {5, 8}, {15, 0}, {1, 0}, {7, 5}}) {
      assertCode(INVALID_VALUE, () -> CudaJitOptions.create(pair));
    }
    assertCode(2, () -> CudaJitOptions.create(new int[] {6, -1}));
  }
}
