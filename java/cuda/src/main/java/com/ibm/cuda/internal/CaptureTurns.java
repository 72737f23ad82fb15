package com.ibm.cuda.internal;

import com.ibm.cuda.CudaDevice;
import com.ibm.cuda.CudaException;
import com.ibm.cuda.MemoryAccess;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantReadWriteLock;

/**
 * The native library refuses to wait for a whole device during a capture on it. Here the two queue
 * up, so that it seldom has to. Only Java can tell virtual threads apart, and let them wait without
 * their carriers.
 */
public final class CaptureTurns {
  /** A capture only describes work, so one this long is probably waiting for the waiter. */
  private static final long PATIENCE_NANOS = TimeUnit.SECONDS.toNanos(10);

  private static final Map<Integer, ReentrantReadWriteLock> LOCKS = new ConcurrentHashMap<>();

  /** Lasts until it is closed, on the thread that took it. */
  public interface Turn extends AutoCloseable {
    @Override
    void close();
  }

  private CaptureTurns() {}

  /**
   * Precedes a capture.
   *
   * @param deviceId its device
   * @return the turn, which other captures share
   */
  public static Turn toCapture(int deviceId) {
    return take(lockOf(deviceId).readLock());
  }

  /**
   * Precedes a wait for a whole device.
   *
   * @param deviceId the device
   * @return the turn
   * @throws CudaException in a callback
   */
  public static Turn toWait(int deviceId) throws CudaException {
    Callbacks.refuseInside();
    ReentrantReadWriteLock lock = lockOf(deviceId);
    return lock.getReadHoldCount() > 0 ? () -> {} : take(lock.writeLock());
  }

  /**
   * Precedes a change of a device's access to memory, which waits for it if it may lose some.
   *
   * @param device the device
   * @param access its new access
   * @return the turn
   * @throws CudaException in a callback
   */
  public static Turn toRestrict(CudaDevice device, MemoryAccess access) throws CudaException {
    return access == MemoryAccess.READ_WRITE ? () -> {} : toWait(device.getDeviceId());
  }

  private static ReentrantReadWriteLock lockOf(int deviceId) {
    return LOCKS.computeIfAbsent(deviceId, unused -> new ReentrantReadWriteLock(true));
  }

  /**
   * Goes on without the lock in the end. An interrupt is kept for later, as a driver's wait does.
   */
  private static Turn take(Lock lock) {
    long deadline = System.nanoTime() + PATIENCE_NANOS;
    boolean interrupted = false;
    try {
      while (true) {
        try {
          boolean locked = lock.tryLock(deadline - System.nanoTime(), TimeUnit.NANOSECONDS);
          return locked ? lock::unlock : () -> {};
        } catch (InterruptedException e) {
          interrupted = true;
        }
      }
    } finally {
      if (interrupted) {
        Thread.currentThread().interrupt();
      }
    }
  }
}
