package cuda4j.examples;

import com.ibm.cuda.CudaBuffer;
import com.ibm.cuda.CudaDevice;
import com.ibm.cuda.CudaEvent;
import com.ibm.cuda.CudaException;
import com.ibm.cuda.CudaGrid;
import com.ibm.cuda.CudaKernel;
import com.ibm.cuda.CudaStream;
import com.ibm.cuda.compiler.CudaCompiler;
import com.ibm.cuda.compiler.CudaSource;
import java.nio.IntBuffer;
import java.util.stream.IntStream;

/**
 * Streams data through a kernel in chunks. While one chunk is computed, the next is on its way in
 * and the last on its way out, so the whole takes little longer than its slowest stage.
 */
public final class Pipeline implements AutoCloseable {
  /** The kernel in {@code scramble.cu}. */
  public interface Scramble {
    /** Queues it. */
    void launch(CudaGrid grid, CudaBuffer in, CudaBuffer out, int count, int rounds)
        throws CudaException;
  }

  /** One of the two places that chunks take turns in, with an event for the end of each stage. */
  private record Slot(
      CudaBuffer in, CudaBuffer out, CudaEvent uploaded, CudaEvent computed, CudaEvent downloaded)
      implements AutoCloseable {
    static Slot of(CudaDevice device, long bytes) throws CudaException {
      int flags = CudaEvent.FLAG_DISABLE_TIMING;
      return new Slot(
          new CudaBuffer(device, bytes),
          new CudaBuffer(device, bytes),
          new CudaEvent(device, flags),
          new CudaEvent(device, flags),
          new CudaEvent(device, flags));
    }

    @Override
    public void close() throws CudaException {
      in.close();
      out.close();
      uploaded.close();
      computed.close();
      downloaded.close();
    }
  }

  private final Scramble scramble;
  private final CudaGrid grid;
  private final long chunkBytes;
  private final int rounds;
  private final Slot[] slots;

  /** Prepares for chunks of {@code chunkLength} ints. */
  public Pipeline(CudaDevice device, CudaKernel kernel, int chunkLength, int rounds)
      throws CudaException {
    this.scramble = kernel.bind(Scramble.class);
    this.grid = kernel.gridFor(chunkLength);
    this.chunkBytes = (long) chunkLength * Integer.BYTES;
    this.rounds = rounds;
    this.slots = new Slot[] {Slot.of(device, chunkBytes), Slot.of(device, chunkBytes)};
  }

  /**
   * Queues the whole job, from one pinned buffer to another. It is done when {@code download} is.
   */
  public void queue(
      CudaBuffer input,
      CudaBuffer output,
      CudaStream upload,
      CudaStream compute,
      CudaStream download)
      throws CudaException {
    for (long from = 0; from < input.getLength(); from += chunkBytes) {
      long bytes = Math.min(chunkBytes, input.getLength() - from);
      Slot slot = slots[(int) (from / chunkBytes % 2)];

      upload.waitFor(slot.computed);
      upload.copy(input.slice(from, from + bytes), slot.in);
      slot.uploaded.record(upload);

      compute.waitFor(slot.uploaded);
      compute.waitFor(slot.downloaded);
      scramble.launch(
          grid.withStream(compute), slot.in, slot.out, (int) (bytes / Integer.BYTES), rounds);
      slot.computed.record(compute);

      download.waitFor(slot.computed);
      download.copy(slot.out.slice(0, bytes), output.atOffset(from));
      slot.downloaded.record(download);
    }
  }

  @Override
  public void close() throws CudaException {
    for (Slot slot : slots) {
      slot.close();
    }
  }

  /** Runs some values through the pipeline, and checks them. */
  public static void main(String[] args) throws Exception {
    var device = new CudaDevice(0);
    // On a GPU the stages overlap only if each takes much longer than queuing it does.
    int length = device.isCpu() ? 1_000_003 : 16_000_003;
    int rounds = device.isCpu() ? 16 : 512;
    try (var module =
            CudaCompiler.load(device, CudaSource.ofResource(Pipeline.class, "scramble.cu"));
        var pipeline =
            new Pipeline(device, new CudaKernel(module, "scramble"), length / 12 + 1, rounds);
        var input = CudaBuffer.pinned(device, (long) length * Integer.BYTES);
        var output = CudaBuffer.pinned(device, input.getLength());
        var upload = new CudaStream(device);
        var compute = new CudaStream(device);
        var download = new CudaStream(device)) {
      IntBuffer values = input.asByteBuffer().asIntBuffer();
      for (int i = 0; i < length; i++) {
        values.put(i, i);
      }

      pipeline.queue(input, output, upload, compute, download);
      download.synchronize();

      IntBuffer results = output.asByteBuffer().asIntBuffer();
      if (!IntStream.range(0, length)
          .parallel()
          .allMatch(i -> results.get(i) == scramble(i, rounds))) {
        throw new AssertionError("the device and plain Java disagree");
      }
      System.out.println(
          device.getName() + " scrambled " + length + " values, every one as in plain Java");
    }
  }

  /** What the kernel does to one value. */
  public static int scramble(int value, int rounds) {
    for (int round = 0; round < rounds; round++) {
      value = (value ^ (value >>> 15)) * 0x2c1b3c6d + 1;
    }
    return value;
  }
}
