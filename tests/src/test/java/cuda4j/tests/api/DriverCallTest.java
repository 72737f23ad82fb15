package cuda4j.tests.api;

import static cuda4j.tests.api.OnDevice.ONE_THREAD;
import static cuda4j.tests.support.CudaAssertions.assertCode;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.ibm.cuda.Cuda;
import com.ibm.cuda.CudaBuffer;
import com.ibm.cuda.CudaDevice;
import com.ibm.cuda.CudaDevice.CacheConfig;
import com.ibm.cuda.CudaDevice.Limit;
import com.ibm.cuda.CudaDevice.SharedMemConfig;
import com.ibm.cuda.CudaError;
import com.ibm.cuda.CudaException;
import com.ibm.cuda.CudaFunction;
import com.ibm.cuda.CudaJitInputType;
import com.ibm.cuda.CudaJitOptions;
import com.ibm.cuda.CudaJitOptions.CacheMode;
import com.ibm.cuda.CudaJitOptions.Fallback;
import com.ibm.cuda.CudaJitTarget;
import com.ibm.cuda.CudaKernel;
import com.ibm.cuda.CudaLinker;
import com.ibm.cuda.CudaModule;
import com.ibm.cuda.CudaStream;
import com.ibm.cuda.control.BudgetWatch;
import com.ibm.cuda.control.CudaPartition;
import com.ibm.cuda.control.DeviceControl;
import cuda4j.tests.support.Threads;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.function.Executable;
import org.junit.jupiter.api.io.TempDir;

/** What reaches the driver and what is made of its answers, where a working one would not tell. */
@EnabledOnOs(OS.LINUX)
class DriverCallTest {
  /** Pairs of a CUresult and the code that it has from every operation. */
  private static final int[] SHARED_CODES = {
    1, 11, 2, 2, 5, 55, 100, 38, 101, 10, 200, 47, 206, 15, 209, 48, 214, 39, 215, 42, 217, 64,
    302, 40, 303, 41, 304, 63, 400, 33, 600, 34, 701, 7, 702, 6, 704, 50, 705, 51, 710, 59, 711, 60,
    712, 61, 713, 62, 719, 4, 800, 70, 801, 71, 999, 30
  };

  /** Pairs of a CUresult and its code from the runtime's operations; the driver's negate it. */
  private static final int[] RUNTIME_CODES = {
    4, 29, 205, 14, 216, 54, 708, 36, 3, 3, 46, 46, 218, 218, 500, 500, 700, 700, 716, 716
  };

  @TempDir static Path folder;

  @Test
  void theProfilerIsToldAndNoticesArrive() throws Exception {
    MockDriver.install(folder)
        .run(
            () -> {
              var device = new CudaDevice(1);
              new DeviceControl(device).setProfiling(true);
              assertEquals("start in 11", MockDriver.state().heard());
              new DeviceControl(device).setProfiling(false);
              assertEquals("stop in 11", MockDriver.state().heard());

              var excess = new CompletableFuture<Long>();
              var watch = new BudgetWatch(device, excess::complete);
              assertEquals(5_000_000_000L, excess.get());
              watch.close();
              assertEquals("unregister 9", MockDriver.state().heard());
              assertCode(CudaError.NotSupported, () -> CudaPartition.split(device, 1, 8), "12.4");
            });
  }

  @Test
  void contextsAreMadeWhenNeededAndTheCallersIsPutBack() throws Exception {
    MockDriver.install(folder)
        .run(
            () -> {
              assertEquals(2, Cuda.getDeviceCount());
              assertEquals(10, new CudaDevice(1).getAttribute(CudaDevice.ATTRIBUTE_WARP_SIZE));
              assertEquals(0, MockDriver.state().contexts());
              var buffer = new CudaBuffer(new CudaDevice(1), 4);
              assertCode(CudaError.InvalidValue, () -> buffer.fillInt(1, 1));
              assertEquals(state(1, ""), MockDriver.state());
              new CudaDevice(0).synchronize();
              assertEquals(state(2, "context 10"), MockDriver.state());
              Threads.onNewThread(buffer::close);
              assertEquals(state(2, "context 11"), MockDriver.state());
            });
  }

  @Test
  void statusesBecomeTheOriginalCodes() throws Exception {
    MockDriver.install(folder)
        .run(
            () -> {
              var buffer = new CudaBuffer(new CudaDevice(0), 4);
              for (int i = 0; i < SHARED_CODES.length; i += 2) {
                assertCodes(buffer, SHARED_CODES[i], SHARED_CODES[i + 1], SHARED_CODES[i + 1]);
              }
              for (int i = 0; i < RUNTIME_CODES.length; i += 2) {
                assertCodes(buffer, RUNTIME_CODES[i], RUNTIME_CODES[i + 1], -RUNTIME_CODES[i]);
              }
            });
  }

  @Test
  void enumsAreSentInCudasNumberingAndReadBackAsThemselves() throws Exception {
    MockDriver.install(folder).run(DriverCallTest::sendEveryEnum);
  }

  @Test
  void everyJitOptionIsSentInItsSlotAndResultsAreReadFromTheirs() throws Exception {
    MockDriver.install(folder).run(DriverCallTest::sendEveryOption);
  }

  @Test
  void aDriverWithoutTheNewestSymbolsFailsOnlyWhereTheyAreNeeded() throws Exception {
    MockDriver.install(folder)
        .run(
            () -> {
              var device = new CudaDevice(0);
              assertEquals(11_080, Cuda.getRuntimeVersion());
              assertCode(
                  CudaError.NotSupported, () -> new CudaStream(device), "cuStream", "needs CUDA");
              // This driver cannot describe a kernel's parameters, so the launch goes unchecked.
              new CudaKernel(Ptx.load(device), "any").launch(ONE_THREAD, 42);
              assertHeard("launch 42");
            });
  }

  @Test
  void pinnedMemoryIsFreedOnceItsBufferIsCollected() throws Exception {
    MockDriver.install(folder)
        .run(
            () -> {
              ByteBuffer kept = Cuda.allocatePinnedHostBuffer(8).slice(4, 4);
              for (int i = 0; i < 10; i++) {
                Cuda.allocatePinnedHostBuffer(8).put((byte) 1);
              }
              Threads.collectUntil(() -> MockDriver.state().pinned() <= 1);
              Thread.sleep(20);
              assertEquals(1, MockDriver.state().pinned());
              assertEquals(7, kept.put(0, (byte) 7).get(0));
              assertTrue(
                  Thread.getAllStackTraces().keySet().stream()
                      .filter(Thread::isDaemon)
                      .anyMatch(thread -> thread.getName().equals("CUDA pinned buffer cleaner")));
            });
  }

  private static void sendEveryEnum() throws CudaException {
    var device = new CudaDevice(0);
    CudaFunction function = Ptx.load(device).getFunction("any");
    var limits =
        List.of(
            Limit.STACK_SIZE,
            Limit.PRINTF_FIFO_SIZE,
            Limit.MALLOC_HEAP_SIZE,
            Limit.DEV_RUNTIME_SYNC_DEPTH,
            Limit.DEV_RUNTIME_PENDING_LAUNCH_COUNT);
    for (Limit limit : limits) {
      assertEquals(limits.indexOf(limit), device.getLimit(limit));
    }
    var caches =
        List.of(
            CacheConfig.PREFER_NONE,
            CacheConfig.PREFER_SHARED,
            CacheConfig.PREFER_L1,
            CacheConfig.PREFER_EQUAL);
    for (CacheConfig config : caches) {
      function.setCacheConfig(config);
      assertHeard(caches.indexOf(config));
    }
    for (CacheConfig config : caches) {
      device.setCacheConfig(config);
      assertHeard(caches.indexOf(config));
      assertEquals(config, device.getCacheConfig());
    }
    var banks =
        List.of(
            SharedMemConfig.DEFAULT_BANK_SIZE,
            SharedMemConfig.FOUR_BYTE_BANK_SIZE,
            SharedMemConfig.EIGHT_BYTE_BANK_SIZE);
    for (SharedMemConfig config : banks) {
      function.setSharedMemConfig(config);
      assertHeard(banks.indexOf(config));
    }
    for (SharedMemConfig config : banks) {
      device.setSharedMemConfig(config);
      assertHeard(banks.indexOf(config));
      assertEquals(config, device.getSharedMemConfig());
    }
    var inputs =
        List.of(
            CudaJitInputType.CUBIN,
            CudaJitInputType.PTX,
            CudaJitInputType.FATBINARY,
            CudaJitInputType.OBJECT,
            CudaJitInputType.LIBRARY);
    for (CudaJitInputType type : inputs) {
      new CudaLinker(device).add(type, Ptx.bytes(Ptx.CALLEE), "name").destroy();
      assertHeard(inputs.indexOf(type) + " name");
    }
  }

  private static void sendEveryOption() throws CudaException {
    assertSent("", new CudaJitOptions().setMaxRegisters(0).setInfoLogBufferSize(0));
    assertSent("0=24 7=0", new CudaJitOptions().setMaxRegisters(24).setOptimizationLevel(0));
    assertSent("8=[01]", new CudaJitOptions().setTargetFromCuContext());
    for (CudaJitTarget target : CudaJitTarget.values()) {
      if (target.name().matches("Compute\\d+")) {
        assertSent("9=" + target.name().substring(7), new CudaJitOptions().setTarget(target));
      }
    }
    assertSentToLoads("10=1", new CudaJitOptions().setJitFallbackStrategy(Fallback.PreferBinary));
    assertSentToLoads("10=0", new CudaJitOptions().setJitFallbackStrategy(Fallback.PreferPtx));
    assertSentToLoads("10=0", new CudaJitOptions().setJitFallbackStrategy(null));
    assertSent("11=1 12=0", new CudaJitOptions().setGenerateDebugInfo(true).setLogVerbose(false));
    assertSent("12=1 13=1", new CudaJitOptions().setLogVerbose(true).setGenerateLineInfo(true));
    assertSent("14=0", new CudaJitOptions().setCacheMode(CacheMode.DEFAULT));
    assertSent("14=0", new CudaJitOptions().setCacheMode(null));
    assertSent("14=1", new CudaJitOptions().setCacheMode(CacheMode.L1_DISABLED));
    assertSent("14=2", new CudaJitOptions().setCacheMode(CacheMode.L1_ENABLED));

    var device = new CudaDevice(0);
    CudaJitOptions options =
        new CudaJitOptions().setThreadsPerBlock(64).recordWallTime().setInfoLogBufferSize(100);
    for (int i = 0; i < 2; i++) {
      new CudaModule(device, Ptx.bytes(Ptx.CALLEE), options).unload();
      assertHeard("1=64");
      assertEquals(96, options.getThreadsPerBlock());
      assertEquals(1.5f, options.getWallTime());
      assertEquals("info", options.getInfoLogBuffer());
    }
    try (var linker = new CudaLinker(device, options)) {
      assertArrayEquals(Ptx.bytes("cubin"), linker.complete());
      assertHeard("1=64");
      assertEquals(96, options.getThreadsPerBlock());
      assertEquals(2.5f, linker.getWallTime());
      assertEquals("info", linker.getInfoLogBuffer());
    }
  }

  /** The real linker refuses a fallback strategy, so that goes to loads alone. */
  private static void assertSentToLoads(String pattern, CudaJitOptions options)
      throws CudaException {
    new CudaModule(new CudaDevice(0), Ptx.bytes(Ptx.CALLEE), options).unload();
    assertHeard(pattern);
  }

  private static void assertSent(String pattern, CudaJitOptions options) throws CudaException {
    assertSentToLoads(pattern, options);
    try (var linker = new CudaLinker(new CudaDevice(0), options)) {
      linker.complete();
    }
    assertHeard(pattern);
  }

  private static void assertCodes(CudaBuffer buffer, int status, int runtimeCode, int driverCode) {
    Executable runtimeOperation = () -> new CudaDevice(0).setLimit(Limit.STACK_SIZE, status);
    assertEquals(status, assertCode(runtimeCode, runtimeOperation).getDriverCode());
    assertEquals(status, assertCode(driverCode, () -> buffer.fillInt(status, 1)).getDriverCode());
  }

  private static void assertHeard(Object pattern) throws CudaException {
    String heard = MockDriver.state().heard();
    assertTrue(heard.matches(pattern.toString()), "expected <" + pattern + ">, not: " + heard);
  }

  private static MockDriver.State state(int contexts, String heard) {
    return new MockDriver.State(contexts, 0, MockDriver.FOREIGN_CONTEXT, heard);
  }
}
