package com.ibm.cuda.internal;

import com.ibm.cuda.CudaDevice;
import com.ibm.cuda.CudaException;
import com.ibm.cuda.MemoryAccess;
import java.time.Duration;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.locks.LockSupport;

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

  private static final Turn NO_TURN = () -> {};

  private static final Map<Integer, CaptureTurns> OF_DEVICES = new ConcurrentHashMap<>();

  /** Lasts until it is closed, once, on the thread that took it. */
  public interface Turn extends AutoCloseable {
    @Override
    void close();
  }

  /** The captures, or the waits. */
  private static final class Side {
    final Set<Thread> running = new HashSet<>();
    final Set<Thread> queued = new HashSet<>();

    void admitQueued() {
      for (Thread thread : queued) {
        running.add(thread);
        LockSupport.unpark(thread);
      }
      queued.clear();
    }
  }

  /** A monitor, since a stack overflow can leave a {@code ReentrantLock} locked for good. */
  private final Object lock = new Object();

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
    return access == MemoryAccess.READ_WRITE ? NO_TURN : of(device.getDeviceId()).toWait();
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
    // Made first, so that nothing can fail between taking a free turn and returning it.
    Turn turn = () -> end(own, other, thread);
    synchronized (lock) {
      if (own.running.contains(thread) || other.running.contains(thread)) {
        // It would be waiting for itself.
        return NO_TURN;
      }
      if (other.running.isEmpty() && other.queued.isEmpty()) {
        own.running.add(thread);
        return turn;
      }
      own.queued.add(thread);
    }
    awaitAdmission(own, thread);
    return turn;
  }

  /** An interrupt is kept for later, as a driver's wait does. */
  private void awaitAdmission(Side own, Thread thread) {
    boolean interrupted = false;
    long since = System.nanoTime();
    while (true) {
      long left;
      synchronized (lock) {
        if (!own.queued.contains(thread)) {
          break;
        }
        since += Math.max(lastEnd - since, 0);
        left = since + patienceNanos - System.nanoTime();
        if (left <= 0) {
          // Only those whom the other kind holds up go on. The rest have the round after theirs.
          if (own == (waits.running.isEmpty() ? waits : captures)) {
            own.admitQueued();
          }
          since = System.nanoTime();
        }
      }
      // Waiting on the monitor would hold a virtual thread's carrier before Java 24.
      LockSupport.parkNanos(this, left);
      interrupted |= Thread.interrupted();
    }
    if (interrupted) {
      thread.interrupt();
    }
  }

  private void end(Side own, Side other, Thread thread) {
    synchronized (lock) {
      own.running.remove(thread);
      lastEnd = System.nanoTime();
      if (own.running.isEmpty()) {
        other.admitQueued();
      }
    }
  }
}
