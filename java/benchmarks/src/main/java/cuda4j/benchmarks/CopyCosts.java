package cuda4j.benchmarks;

import com.ibm.cuda.CudaException;
import com.ibm.cuda.profiling.CudaMemory;
import java.io.IOException;
import java.lang.management.GarbageCollectorMXBean;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;

/** Prints what copying a 1 GiB array costs besides its time: processor time, and collections'. */
public final class CopyCosts {
  private static final int LENGTH = (1 << 30) / Float.BYTES;
  private static final int ROUND_TRIPS = 15;
  private static final int SETTLING_MILLISECONDS = 10;

  private CopyCosts() {}

  /** Takes no arguments. */
  public static void main(String[] args)
      throws CudaException, ExecutionException, IOException, InterruptedException {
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

    Thread.sleep(SETTLING_MILLISECONDS);
    Map<Path, Long> before = timesOfOurThreads();
    Thread.sleep(1000);
    Map<Path, Long> idle = timesOfOurThreads();
    idle.replaceAll((thread, time) -> time - before.getOrDefault(thread, 0L));
    print("processorPerIdleSecond", idle.values().stream().reduce(0L, Long::sum));

    collectionDelay();
    print("longestCollectionDelay", longestDelayDuring(copying));
    print("longestDelayWithNoCopy", longestDelayDuring(CopyCosts::rest));
    route.checkHost();
    route.free();
  }

  private static long rest() throws InterruptedException {
    Thread.sleep(1000);
    return 0;
  }

  private static long longestDelayDuring(Callable<Long> work)
      throws ExecutionException, InterruptedException {
    var task = new FutureTask<>(work);
    new Thread(task).start();
    long longest = 0;
    while (!task.isDone()) {
      longest = Math.max(longest, collectionDelay());
      Thread.sleep(5);
    }
    task.get();
    return longest;
  }

  /** The process's own count is in hundredths of a second, and includes the JVM's compilers. */
  private static Map<Path, Long> timesOfOurThreads() throws IOException {
    var times = new HashMap<Path, Long>();
    try (var threads = Files.newDirectoryStream(Path.of("/proc/self/task"))) {
      for (Path thread : threads) {
        try {
          if (Files.readString(thread.resolve("comm")).startsWith("cuda4j")) {
            times.put(
                thread,
                Long.valueOf(Files.readString(thread.resolve("schedstat")).split(" ", 2)[0]));
          }
        } catch (IOException expected) {
          // The thread has just ended.
        }
      }
    }
    return times;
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
