package com.ibm.cuda.internal;

import com.ibm.cuda.CudaDevice;
import com.ibm.cuda.CudaException;
import com.ibm.cuda.MemoryAccess;
import java.time.Duration;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.locks.Condition;
import java.util.concurrent.locks.ReentrantLock;

/**
 * The native library refuses to wait for a whole device during a capture on it. Here the two queue
 * up, so that it seldom has to. Only Java can tell virtual threads apart, and let them wait without
 * their carriers.
 *
 * <p>Captures and waits go in rounds. A round takes all that are queued of its kind, and takes no
 * more once one of the other kind is queued. So each waits for at most one round of either kind.
 */
public final class CaptureTurns {
  /** A round in which nothing ends for this long probably depends on a thread that is queued. */
  private static final Duration PATIENCE = Duration.ofSeconds(10);

  private static final Map<Integer, CaptureTurns> OF_DEVICES = new ConcurrentHashMap<>();

  /** Lasts until it is closed, once, on the thread that took it. */
  public interface Turn extends AutoCloseable {
    @Override
    void close();
  }

  /** The captures, or the waits. */
  private final class Side {
    final Set<Thread> running = new HashSet<>();
    final Set<Thread> queued = new HashSet<>();
    final Condition admitted = lock.newCondition();

    void admitQueued() {
      running.addAll(queued);
      queued.clear();
      admitted.signalAll();
    }
  }

  private final ReentrantLock lock = new ReentrantLock();
  private final Side captures = new Side();
  private final Side waits = new Side();
  private final long patienceNanos;
  private long lastEnd = System.nanoTime();

  /**
   * Starts with no turn taken.
   *
   * @param patience how long those that are queued wait for a turn to end, before they go on
   */
  public CaptureTurns(Duration patience) {
    patienceNanos = patience.toNanos();
  }

  /**
   * Finds a device's turns.
   *
   * @param deviceId the device
   * @return the same object for the same device
   */
  public static CaptureTurns of(int deviceId) {
    return OF_DEVICES.computeIfAbsent(deviceId, unused -> new CaptureTurns(PATIENCE));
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
    return access == MemoryAccess.READ_WRITE ? () -> {} : of(device.getDeviceId()).toWait();
  }

  /**
   * Precedes a capture, and the taking of any lock that another capture's code may need.
   *
   * @return the turn
   */
  public Turn toCapture() {
    return take(captures, waits);
  }

  /**
   * Precedes a wait for the whole device.
   *
   * @return the turn
   * @throws CudaException in a callback
   */
  public Turn toWait() throws CudaException {
    Callbacks.refuseInside();
    return take(waits, captures);
  }

  private Turn take(Side own, Side other) {
    Thread thread = Thread.currentThread();
    lock.lock();
    try {
      if (own.running.contains(thread) || other.running.contains(thread)) {
        // It would be waiting for itself.
        return () -> {};
      }
      if (other.running.isEmpty() && other.queued.isEmpty()) {
        own.running.add(thread);
      } else {
        own.queued.add(thread);
        awaitAdmission(own, thread);
      }
      return () -> end(own, other, thread);
    } finally {
      lock.unlock();
    }
  }

  /** An interrupt is kept for later, as a driver's wait does. */
  private void awaitAdmission(Side own, Thread thread) {
    boolean interrupted = false;
    long since = System.nanoTime();
    while (own.queued.contains(thread)) {
      since += Math.max(lastEnd - since, 0);
      long left = since + patienceNanos - System.nanoTime();
      if (left > 0) {
        try {
          var unused = own.admitted.awaitNanos(left);
        } catch (InterruptedException e) {
          interrupted = true;
        }
      } else if (own == (waits.running.isEmpty() ? waits : captures)) {
        // Only those whom the other kind holds up go on. The rest have the round after theirs.
        own.admitQueued();
      } else {
        since = System.nanoTime();
      }
    }
    if (interrupted) {
      thread.interrupt();
    }
  }

  private void end(Side own, Side other, Thread thread) {
    lock.lock();
    try {
      lastEnd = System.nanoTime();
      own.running.remove(thread);
      if (own.running.isEmpty()) {
        other.admitQueued();
      }
    } finally {
      lock.unlock();
    }
  }
}
