package cuda4j.benchmarks;

import static java.util.concurrent.TimeUnit.MICROSECONDS;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import com.ibm.cuda.CudaBuffer;
import com.ibm.cuda.CudaDevice;
import com.ibm.cuda.CudaException;
import com.ibm.cuda.CudaStream;
import java.util.Arrays;
import java.util.Random;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Fork;
import org.openjdk.jmh.annotations.Measurement;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;
import org.openjdk.jmh.annotations.Warmup;

/** Copies pinned memory in a stream, and waits for it. {@link PlainC} does the same from C. */
@BenchmarkMode(Mode.AverageTime)
@OutputTimeUnit(MICROSECONDS)
@Fork(1)
@Warmup(iterations = 3, time = 150, timeUnit = MILLISECONDS)
@Measurement(iterations = 5, time = 100, timeUnit = MILLISECONDS)
@State(Scope.Thread)
public class PinnedBenchmark {
  static final int KIBIBYTES = 16 << 10;
  private static final int BYTES = KIBIBYTES << 10;

  private final byte[] contents = new byte[BYTES];
  private CudaStream stream;
  private CudaBuffer host;
  private CudaBuffer onDevice;

  @Setup
  public void open() throws CudaException {
    var device = new CudaDevice(0);
    stream = new CudaStream(device, CudaStream.FLAG_NON_BLOCKING, 0);
    host = CudaBuffer.pinned(device, BYTES);
    onDevice = new CudaBuffer(device, BYTES);
    new Random(1).nextBytes(contents);
    host.copyFrom(contents);
    toDevice();
  }

  @Benchmark
  public void toDevice() throws CudaException {
    stream.copy(host, onDevice);
    stream.synchronize();
  }

  @Benchmark
  public void fromDevice() throws CudaException {
    stream.copy(onDevice, host);
    stream.synchronize();
  }

  @TearDown
  public void check() throws CudaException {
    var result = new byte[BYTES];
    try (var queue = stream;
        var pinned = host;
        var copy = onDevice) {
      pinned.copyFrom(result);
      fromDevice();
      pinned.copyTo(result);
    }
    if (!Arrays.equals(result, contents)) {
      throw new AssertionError("the bytes did not survive the round trip");
    }
  }
}
