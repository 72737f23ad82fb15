package cuda4j.examples;

import com.ibm.cuda.CudaDevice;
import com.ibm.cuda.CudaException;
import com.ibm.cuda.CudaKernel;
import com.ibm.cuda.CudaMemoryPool;
import com.ibm.cuda.CudaStream;
import com.ibm.cuda.compiler.CudaCompiler;
import com.ibm.cuda.compiler.CudaSource;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.concurrent.Callable;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;

/**
 * Serves many threads from one GPU. They share the kernel and a pool of memory, and each request
 * has a stream of its own, so no request waits for another's kernel or for an allocation.
 */
public final class Server {
  private static final int BINS = 256;

  private final CudaDevice device;
  private final CudaKernel histogram;
  private final CudaMemoryPool pool;

  private Server(CudaDevice device, CudaKernel histogram, CudaMemoryPool pool) {
    this.device = device;
    this.histogram = histogram;
    this.pool = pool;
  }

  /** Handles one request, on whichever thread calls it. */
  private int[] countBytes(byte[] request) throws CudaException {
    try (var stream = new CudaStream(device, CudaStream.FLAG_NON_BLOCKING, 0);
        var data = pool.allocate(request.length, stream);
        var counts = pool.allocate((long) BINS * Integer.BYTES, stream)) {
      data.copyFrom(request);
      stream.fillInt(counts, 0);
      histogram.launch(
          histogram.gridFor(request.length).withStream(stream), data, request.length, counts);

      // Unlike synchronize, this neither spins nor holds a virtual thread's carrier.
      stream.whenDone().join();

      var response = new int[BINS];
      counts.copyTo(response);
      return response;
    }
  }

  /** Sends 200 requests from 16 threads, and checks each answer. */
  public static void main(String[] args) throws Exception {
    var device = new CudaDevice(0);
    var threads = Executors.newFixedThreadPool(16);
    try (var module =
            CudaCompiler.load(device, CudaSource.ofResource(Server.class, "histogram.cu"));
        var pool = new CudaMemoryPool(device)) {
      var server = new Server(device, new CudaKernel(module, "histogram"), pool);

      List<Callable<Boolean>> clients = new ArrayList<>();
      for (int seed = 0; seed < 200; seed++) {
        var request = new byte[100 * seed];
        new Random(seed).nextBytes(request);
        clients.add(() -> Arrays.equals(server.countBytes(request), countInJava(request)));
      }
      for (Future<Boolean> right : threads.invokeAll(clients)) {
        if (!right.get()) {
          throw new AssertionError("the device and plain Java disagree");
        }
      }
      System.out.printf(
          "%s answered %d requests as plain Java does, in at most %d bytes of its memory%n",
          device.getName(), clients.size(), pool.getStatistics().peakUsedBytes());
    } finally {
      threads.shutdown();
    }
  }

  private static int[] countInJava(byte[] request) {
    var counts = new int[BINS];
    for (byte value : request) {
      counts[Byte.toUnsignedInt(value)]++;
    }
    return counts;
  }
}
