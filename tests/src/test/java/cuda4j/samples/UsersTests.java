package cuda4j.samples;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.ibm.cuda.CudaBuffer;
import com.ibm.cuda.CudaDevice;
import com.ibm.cuda.CudaGrid;
import com.ibm.cuda.CudaKernel;
import com.ibm.cuda.CudaModule;
import com.ibm.cuda.CudaStream;
import com.ibm.cuda.DeviceFeature;
import com.ibm.cuda.junit.DeviceTest;
import com.ibm.cuda.junit.MayLeak;
import com.ibm.cuda.junit.NeedsDevice;
import com.ibm.cuda.junit.NeedsGpu;
import com.ibm.cuda.junit.NeedsToolkit;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

/** Tests as users write them, some wrong on purpose. {@code ExtensionTest} runs them. */
public final class UsersTests {
  private UsersTests() {}

  @DeviceTest
  public static class Needy {
    @Test
    @NeedsDevice(features = DeviceFeature.MANAGED_MEMORY, capability = 75, driverVersion = 11080)
    void modest(CudaDevice device) {
      assertTrue(device.isCpu());
    }

    @Test
    @NeedsGpu("tensor cores")
    void gpu() {}

    @Test
    @NeedsDevice(
        features = DeviceFeature.ECC_ENABLED,
        capability = 90,
        driverVersion = 99010,
        count = 3)
    void greedy() {}

    @Test
    @NeedsToolkit
    void compiling() {}
  }

  @DeviceTest
  @TestMethodOrder(MethodOrderer.MethodName.class)
  public static class Faulty {
    private static final String STORE_TO_NULL =
        """
        .version 7.0
        .target sm_75
        .address_size 64
        .visible .entry stray() { .reg .u64 p; mov.u64 p, 0; st.global.u64 [p], p; ret; }
        """;

    @Test
    void before(CudaDevice device) throws Exception {
      new CudaBuffer(device, 4).close();
    }

    @Test
    void culprit(CudaDevice device, CudaStream stream) throws Exception {
      try (var module = new CudaModule(device, STORE_TO_NULL.getBytes(UTF_8))) {
        new CudaKernel(module, "stray").launch(new CudaGrid(1, 1).withStream(stream));
      }
    }

    @Test
    void innocent(CudaDevice device) throws Exception {
      before(device);
    }
  }

  @DeviceTest
  public static class Leaky {
    @AutoClose private CudaBuffer closedByJunit;
    private CudaStream prepared;

    @BeforeAll
    static void leakForAll(CudaDevice device) throws Exception {
      new CudaBuffer(device, 300);
    }

    @BeforeEach
    void prepare(CudaDevice device, CudaStream stream) throws Exception {
      closedByJunit = new CudaBuffer(device, 4);
      prepared = stream;
    }

    @Test
    void tidy(CudaStream stream) throws Exception {
      assertSame(prepared, stream);
      stream.fillInt(closedByJunit, 1);
    }

    @Test
    void untidy(CudaDevice device) throws Exception {
      new CudaBuffer(device, 100);
    }

    @Test
    @MayLeak("it is a cache")
    void excused(CudaDevice device) throws Exception {
      new CudaBuffer(device, 200);
    }
  }

  @DeviceTest
  @Execution(ExecutionMode.CONCURRENT)
  public static class Parallel {
    private static final CyclicBarrier BOTH = new CyclicBarrier(2);

    @Test
    void tidy() throws Exception {
      BOTH.await(1, TimeUnit.MINUTES);
      BOTH.await(1, TimeUnit.MINUTES);
    }

    @Test
    void untidy(CudaDevice device) throws Exception {
      BOTH.await(1, TimeUnit.MINUTES);
      new CudaBuffer(device, 100);
      BOTH.await(1, TimeUnit.MINUTES);
    }
  }

  @DeviceTest
  public static class Seated {
    @Test
    void seat(CudaDevice device, CudaStream stream) {
      assertEquals(device, stream.getDevice());
      assertEquals(Integer.getInteger("expectedDevice"), device.getDeviceId());
    }
  }
}
