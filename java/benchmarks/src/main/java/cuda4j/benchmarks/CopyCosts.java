package cuda4j.benchmarks;

import com.ibm.cuda.CudaException;
import com.ibm.cuda.profiling.CudaMemory;
import java.lang.management.GarbageCollectorMXBean;
import java.lang.management.ManagementFactory;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;

/** Prints what copying a 1 GiB array costs besides its time: processor time, and collections'. */
public final class CopyCosts {
  private static final int LENGTH = (1 << 30) / Float.BYTES;
  private static final int ROUND_TRIPS = 15;
  private static final int IDLE_MILLISECONDS = 1000;

  private CopyCosts() {}

  /** Takes no arguments. */
  public static void main(String[] args)
      throws CudaException, ExecutionException, InterruptedException {
    var route = new CopyRoute.Cuda4jArray(LENGTH);
    route.fillHost();
    route.toDevice();
    route.clearHost();
    route.fromDevice();
    Callable<Long> copying =
        () -> {
          long before = processorTime();
          for (int i = 0; i < ROUND_TRIPS; i++) {
            route.toDevice();
            route.fromDevice();
          }
          return (processorTime() - before) / (2 * ROUND_TRIPS);
        };
    var undisturbed = new FutureTask<>(copying);
    undisturbed.run();
    print("processorPerGibibyte", undisturbed.get());

    print("pinnedBytes", CudaMemory.get().getPinnedBytes());

    long before = processorTime();
    Thread.sleep(IDLE_MILLISECONDS);
    print("processorPerIdleSecond", (processorTime() - before) * 1000 / IDLE_MILLISECONDS);

    var disturbed = new FutureTask<>(copying);
    collectionDelay();
    new Thread(disturbed).start();
    long longest = 0;
    while (!disturbed.isDone()) {
      longest = Math.max(longest, collectionDelay());
      Thread.sleep(5);
    }
    disturbed.get();
    print("longestCollectionDelay", longest);
    route.checkHost();
    route.free();
  }

  /** How much longer a collection keeps its caller than it takes. Good to a millisecond. */
  private static long collectionDelay() {
    long collecting = collectionTime();
    long start = System.nanoTime();
    System.gc();
    return System.nanoTime() - start - (collectionTime() - collecting);
  }

  private static long collectionTime() {
    var collectors = ManagementFactory.getGarbageCollectorMXBeans().stream();
    return collectors.mapToLong(GarbageCollectorMXBean::getCollectionTime).sum() * 1_000_000;
  }

  private static long processorTime() {
    return ProcessHandle.current().info().totalCpuDuration().orElseThrow().toNanos();
  }

  private static void print(String name, long value) {
    System.out.println("CopyCosts." + name + "/" + Runtime.version().feature() + " " + value);
  }
}
