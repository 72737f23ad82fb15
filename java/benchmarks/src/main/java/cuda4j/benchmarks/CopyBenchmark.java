package cuda4j.benchmarks;

import static java.util.concurrent.TimeUnit.MICROSECONDS;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import com.ibm.cuda.CudaException;
import java.util.Arrays;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Fork;
import org.openjdk.jmh.annotations.Measurement;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;
import org.openjdk.jmh.annotations.Warmup;
import org.openjdk.jmh.infra.BenchmarkParams;

/** Copies a {@code float[]} and waits for the device. Every element is checked after the trial. */
@BenchmarkMode(Mode.AverageTime)
@OutputTimeUnit(MICROSECONDS)
@Fork(
    value = 1,
    jvmArgsAppend = {"-Xms2g", "-Xmx2g"})
@Warmup(iterations = 2, time = 150, timeUnit = MILLISECONDS)
@Measurement(iterations = 5, time = 100, timeUnit = MILLISECONDS)
@State(Scope.Thread)
public class CopyBenchmark {
  @Param({"4", "64", "1024", "16384", "262144", "1048576"})
  public int kibibytes;

  @Param({"cuda4j", "JCuda"})
  public String library;

  private float[] host;
  private DeviceArray device;

  /** Leaves the pattern at the source alone, so that only the measured copy can deliver it. */
  @Setup
  public void fill(BenchmarkParams params) throws CudaException {
    host = new float[kibibytes * (1024 / Float.BYTES)];
    device =
        switch (library) {
          case "cuda4j" -> new DeviceArray.Cuda4j(host.length);
          case "JCuda" -> new DeviceArray.JCuda(host.length);
          default -> throw new IllegalArgumentException("no such library: " + library);
        };
    for (int i = 0; i < host.length; i++) {
      host[i] = pattern(i);
    }
    if (isFromDevice(params)) {
      device.copyFrom(host);
      Arrays.fill(host, 0);
    }
  }

  @Benchmark
  public void toDevice() throws CudaException {
    device.copyFrom(host);
  }

  @Benchmark
  public void fromDevice() throws CudaException {
    device.copyTo(host);
  }

  @TearDown
  public void check(BenchmarkParams params) throws CudaException {
    if (!isFromDevice(params)) {
      Arrays.fill(host, 0);
      device.copyTo(host);
    }
    device.free();
    for (int i = 0; i < host.length; i++) {
      if (host[i] != pattern(i)) {
        throw new AssertionError("element " + i + " is " + host[i] + ", not " + pattern(i));
      }
    }
  }

  private static boolean isFromDevice(BenchmarkParams params) {
    return params.getBenchmark().endsWith(".fromDevice");
  }

  /** Differs at every index, and is never zero. */
  private static float pattern(int index) {
    return Float.intBitsToFloat(Float.floatToRawIntBits(1) + index);
  }
}
