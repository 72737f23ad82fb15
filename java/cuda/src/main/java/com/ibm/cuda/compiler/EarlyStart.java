package com.ibm.cuda.compiler;

import com.ibm.cuda.CudaDevice;
import com.ibm.cuda.CudaException;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** Starts a device, which takes a tenth of a second, while its first program is compiled. */
final class EarlyStart implements Runnable, AutoCloseable {
  private static final Set<Integer> STARTED = ConcurrentHashMap.newKeySet();

  private final CudaDevice device;

  private EarlyStart(CudaDevice device) {
    this.device = device;
  }

  /** Is null after the first time. */
  static @Nullable EarlyStart of(CudaDevice device) {
    if (!STARTED.add(device.getDeviceId())) {
      return null;
    }
    var start = new EarlyStart(device);
    new Thread(null, start, "cuda4j-start", 0, false).start();
    return start;
  }

  @Override
  public void run() {
    try {
      // Any question that needs the context would do.
      device.getGreatestStreamPriority();
    } catch (CudaException expected) {
      // Loading the program fails in the same way, and reports it.
    }
  }

  /** Waits, so that a program which exits on a compiler error does not cut the driver short. */
  @Override
  public void close() {
    run();
  }
}
