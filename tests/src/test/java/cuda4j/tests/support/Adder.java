package cuda4j.tests.support;

import com.ibm.cuda.CudaBuffer;
import com.ibm.cuda.CudaDevice;
import com.ibm.cuda.CudaException;
import com.ibm.cuda.CudaGrid;
import com.ibm.cuda.CudaKernel;
import com.ibm.cuda.CudaModule;
import com.ibm.cuda.CudaStream;
import java.io.IOException;
import java.io.InputStream;

/**
 * A kernel that adds a number to {@link #COUNT} ints, for tests of order and lifetime.
 *
 * @param module also has the kernel {@code tally}, which adds {@code table[3]} to {@code total}
 * @param kernel takes a target, a source and the number
 */
public record Adder(CudaModule module, CudaKernel kernel) implements AutoCloseable {
  public static final int COUNT = 64;
  public static final int BYTES = COUNT * Integer.BYTES;
  public static final CudaGrid GRID = new CudaGrid(1, COUNT);

  /** Also runs the kernel once, since a driver may wait for the device at a first launch. */
  public static Adder load(CudaDevice device) throws CudaException, IOException {
    try (InputStream ptx = Adder.class.getResourceAsStream("adder.ptx");
        var scratch = new CudaBuffer(device, BYTES)) {
      var module = new CudaModule(device, ptx);
      var adder = new Adder(module, new CudaKernel(module, "sum"));
      scratch.fillInt(0, COUNT);
      adder.add(device.getDefaultStream(), scratch, 0);
      return adder;
    }
  }

  /** Queues {@code target = source + amount}. */
  public void sum(CudaStream stream, CudaBuffer target, CudaBuffer source, int amount)
      throws CudaException {
    kernel.launch(GRID.withStream(stream), target, source, amount);
  }

  /** Queues {@code buffer += amount}. */
  public void add(CudaStream stream, CudaBuffer buffer, int amount) throws CudaException {
    sum(stream, buffer, buffer, amount);
  }

  @Override
  public void close() throws CudaException {
    module.unload();
  }
}
