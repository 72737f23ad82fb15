package cuda4j.benchmarks;

import com.ibm.cuda.CudaException;
import com.ibm.cuda.profiling.CudaMemory;
import java.io.IOException;
import java.lang.management.GarbageCollectorMXBean;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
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
    long before = ourThreadsTime();
    Thread.sleep(1000);
    print("processorPerIdleSecond", ourThreadsTime() - before);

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
  private static long ourThreadsTime() throws IOException {
    long nanoseconds = 0;
    try (var threads = Files.newDirectoryStream(Path.of("/proc/self/task"))) {
      for (Path thread : threads) {
        if (isOurs(thread)) {
          nanoseconds +=
              Long.parseLong(Files.readString(thread.resolve("schedstat")).split(" ", 2)[0]);
        }
      }
    }
    return nanoseconds;
  }

  private static boolean isOurs(Path thread) {
    try {
      return Files.readString(thread.resolve("comm")).startsWith("cuda4j");
    } catch (IOException ended) {
      // The JVM's threads come and go, and ours stay.
      return false;
    }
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
