package cuda4j.benchmarks;

import com.ibm.cuda.CudaException;
import com.ibm.cuda.profiling.CudaMemory;
import java.io.IOException;
import java.lang.management.GarbageCollectorMXBean;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeSet;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;

/** Prints what copying a 1 GiB array costs besides its time: processor time, and collections'. */
public final class CopyCosts {
  private static final int LENGTH = (1 << 30) / Float.BYTES;
  private static final int ROUND_TRIPS = 15;
  private static final int SETTLING_MILLISECONDS = 10;

  private CopyCosts() {}

  /** Measures in a JVM of its own, which logs when each collection starts. */
  static Map<String, Double> measure(String javaHome) throws IOException {
    Path log = Files.createTempFile("collections", ".log");
    try {
      String logging = "-Xlog:gc,gc+start:file=\"" + log + "\":timenanos,tags:filecount=0";
      var command =
          Programs.java(javaHome, CopyCosts.class, "-XX:+UseG1GC", "-Xms2g", "-Xmx2g", logging);
      command.add(log.toString());
      return Programs.run(command);
    } finally {
      Files.delete(log);
    }
  }

  /** Takes the log that {@link #measure} asks the JVM for. */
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

    Path log = Path.of(args[0]);
    System.gc();
    printDelays("DuringCopies", collectDuring(copying), log);
    printDelays("WithNoCopy", collectDuring(CopyCosts::rest), log);
    route.checkHost();
    route.free();
  }

  private static long rest() throws InterruptedException {
    Thread.sleep(1000);
    return 0;
  }

  /** One call of {@link System#gc}, and how much longer it took than the collection. */
  private record Request(long time, long excess) {}

  private static List<Request> collectDuring(Callable<Long> work)
      throws ExecutionException, InterruptedException {
    var task = new FutureTask<>(work);
    var requests = new ArrayList<Request>();
    new Thread(task).start();
    while (!task.isDone()) {
      long collecting = collectionTime();
      long time = System.nanoTime();
      System.gc();
      requests.add(new Request(time, System.nanoTime() - time - (collectionTime() - collecting)));
      Thread.sleep(5);
    }
    task.get();
    return requests;
  }

  private static void printDelays(String when, List<Request> requests, Path log)
      throws IOException {
    var starts = new TreeSet<Long>();
    for (String line : Files.readAllLines(log)) {
      if (line.contains("[gc,start")) {
        starts.add(Long.valueOf(line.substring(1, line.indexOf("ns]"))));
      }
    }
    long longestDelay = 0;
    long longestExcess = 0;
    for (Request request : requests) {
      long delay = starts.tailSet(request.time()).first() - request.time();
      longestDelay = Math.max(longestDelay, delay);
      longestExcess = Math.max(longestExcess, request.excess());
    }
    print("longestDelay" + when, longestDelay);
    print("longestExcess" + when, longestExcess);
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
