package cuda4j.tests.api;

import static cuda4j.tests.support.CudaAssertions.assertClosed;
import static cuda4j.tests.support.CudaAssertions.assertCode;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import com.ibm.cuda.CudaBuffer;
import com.ibm.cuda.CudaDevice;
import com.ibm.cuda.CudaDevice.CacheConfig;
import com.ibm.cuda.CudaDevice.SharedMemConfig;
import com.ibm.cuda.CudaError;
import com.ibm.cuda.CudaException;
import com.ibm.cuda.CudaFunction;
import com.ibm.cuda.CudaGrid;
import com.ibm.cuda.CudaKernel;
import com.ibm.cuda.CudaKernel.Parameters;
import com.ibm.cuda.CudaModule;
import com.ibm.cuda.CudaStream;
import com.ibm.cuda.Dim3;
import com.sun.management.ThreadMXBean;
import cuda4j.tests.support.Gate;
import cuda4j.tests.support.Warnings;
import java.lang.management.ManagementFactory;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Launching kernels, and the checks made against their signatures and the device's limits. */
class LaunchTest extends OnDevice {
  private static final long[] MIXED = {
    0xfe,
    Double.doubleToRawLongBits(-Math.PI),
    0xfffd,
    0xffff_fffcL,
    0xfffb,
    Long.MIN_VALUE + 6,
    Integer.toUnsignedLong(Float.floatToRawIntBits(-7.5f)),
    0
  };

  /** The shape of a kernel class that programs write. */
  private static final class Saxpy extends CudaKernel {
    Saxpy(CudaModule module) throws CudaException {
      super(module, module.getFunction("saxpy"));
    }

    void run(int count, float a, CudaBuffer x, CudaBuffer y) throws CudaException {
      launch(new CudaGrid((count + 255) / 256, 256), count, a, x, y);
    }
  }

  @Test
  void aKernelComputesWhatJavaDoes() throws Exception {
    int count = 10_007;
    var random = new SplittableRandom(3);
    float[] x = new float[count];
    float[] y = new float[count];
    float[] expected = new float[count];
    for (int i = 0; i < count; i++) {
      x[i] = random.nextFloat();
      y[i] = random.nextFloat();
      expected[i] = Math.fma(2.5f, x[i], y[i]);
    }
    CudaBuffer deviceX = zeroed(4L * count);
    CudaBuffer deviceY = zeroed(4L * count);
    deviceX.copyFrom(x);
    deviceY.copyFrom(y);
    new Saxpy(module()).run(count, 2.5f, deviceX, deviceY);
    deviceY.copyTo(y);
    assertArrayEquals(expected, y);
  }

  @Test
  void everyWayOfPassingArgumentsDeliversTheSameBits() throws Exception {
    CudaKernel mixed = kernel("mixed");
    long wide = Long.MIN_VALUE + 6;
    char high = (char) 0xfffd;
    Object[] boxed = {out, (byte) -2, -Math.PI, high, -4, (short) -5, wide, -7.5f, null};
    mixed.launch(ONE_THREAD, boxed);
    assertArrayEquals(MIXED, longs(out, 8));

    Parameters added = new Parameters(9).add(out).add((byte) -2).add(-Math.PI).add(high).add(-4);
    added.add((short) -5).add(wide).add(-7.5f).add((CudaBuffer) null);
    Parameters set = new Parameters(9).set(8, (CudaBuffer) null).set(7, -7.5f).set(6, wide);
    set.set(5, (short) -5).set(4, -4).set(3, high).set(2, -Math.PI).set(1, (byte) -2).set(0, out);
    for (Parameters parameters :
        List.of(added, set, new Parameters(boxed), new Parameters(added), set.clone())) {
      out.fillInt(0, 16);
      mixed.launch(ONE_THREAD, parameters);
      assertArrayEquals(MIXED, longs(out, 8));
    }
  }

  static Stream<Arguments> fittingValues() {
    return Stream.of(
        arguments("put_u64", (byte) -1, -1L),
        arguments("put_u64", (short) -2, -2L),
        arguments("put_u64", -3, -3L),
        arguments("put_u64", (char) 0xffff, 0xffffL),
        arguments("put_u32", -4L, 0xffff_fffcL),
        arguments("put_u32", 0xffff_ffffL, 0xffff_ffffL),
        arguments("put_u32", (byte) -5, 0xffff_fffbL),
        arguments("put_u16", 65_535, 0xffffL),
        arguments("put_u16", -32_768L, 0x8000L),
        arguments("put_u8", 255, 0xffL),
        arguments("put_u8", -128, 0x80L),
        arguments("put_u8", 'a', 97L),
        arguments("put_f32", Float.intBitsToFloat(0xffc1_2345), 0xffc1_2345L),
        arguments("put_f64", -0.0, Long.MIN_VALUE));
  }

  @ParameterizedTest
  @MethodSource("fittingValues")
  void aValueThatFitsItsParameterIsDelivered(String name, Object value, long bits)
      throws Exception {
    kernel(name).launch(ONE_THREAD, out, value);
    assertEquals(bits, longs(out, 1)[0]);
  }

  static Stream<Arguments> unfitValues() {
    return Stream.of(
        arguments("put_f32", 2.0, "double"),
        arguments("put_f64", 2.0f, "float"),
        arguments("put_u32", 1L << 32, 1L << 32),
        arguments("put_u32", Integer.MIN_VALUE - 1L, Integer.MIN_VALUE - 1L),
        arguments("put_u16", 65_536, 65_536),
        arguments("put_u8", 256, 256),
        arguments("put_u8", (short) -129, -129));
  }

  @ParameterizedTest
  @MethodSource("unfitValues")
  void aValueThatCannotWorkIsRefusedByName(String name, Object value, Object cause)
      throws Exception {
    CudaKernel put = kernel(name);
    assertCode(CudaError.InvalidValue, () -> put.launch(ONE_THREAD, out, value), name, cause);
    Parameters parameters = new Parameters(out, value);
    assertCode(CudaError.InvalidValue, () -> put.launch(ONE_THREAD, parameters), name, cause);
    assertEquals(0, longs(out, 1)[0]);
  }

  @Test
  void aBufferDoesNotFitANarrowParameter() {
    assertCode(CudaError.InvalidValue, () -> kernel("put_u32").launch(ONE_THREAD, out, out));
  }

  @Test
  void tooFewArgumentsAreRefused() throws Exception {
    CudaKernel saxpy = kernel("saxpy");
    CudaException thrown =
        assertCode(CudaError.InvalidValue, () -> saxpy.launch(ONE_THREAD, 1, 1f), "saxpy", 4, 2);
    assertFalse(thrown.isFatal());
    assertCode(CudaError.InvalidValue, () -> saxpy.launch(ONE_THREAD));
    assertCode(CudaError.InvalidValue, () -> saxpy.launch(ONE_THREAD, new Parameters(0)));
  }

  @Test
  void surplusArgumentsWorkAndWarnOnce() throws Exception {
    CudaKernel put = kernel("put_u32");
    try (Warnings warnings = Warnings.collect()) {
      put.launch(ONE_THREAD, out, 1, 2.0);
      put.launch(ONE_THREAD, new Parameters(out, 3, 4.0));
      assertEquals(1, warnings.containing("put_u32").size());
    }
    assertEquals(3, firstInt(out));
  }

  @Test
  void otherTypesAndUnsetSlotsAreRefused() throws Exception {
    CudaKernel put = kernel("put_u32");
    for (Object value : List.of("1", new int[1], module().getGlobal("counter"))) {
      assertThrows(IllegalArgumentException.class, () -> put.launch(null, out, value));
    }
    Parameters unfinished = new Parameters(2).set(1, 1);
    for (Parameters parameters :
        List.of(unfinished, unfinished.clone(), new Parameters(unfinished))) {
      assertThrows(IllegalArgumentException.class, () -> put.launch(ONE_THREAD, parameters));
    }
    assertThrows(NullPointerException.class, () -> put.launch(null, out, 1));
    assertThrows(NullPointerException.class, () -> put.launch(ONE_THREAD, (Parameters) null));
    assertThrows(NullPointerException.class, () -> put.launch(ONE_THREAD, (Object[]) null));
  }

  @Test
  void parametersCanBeAlteredAsSoonAsTheLaunchReturns() throws Exception {
    CudaKernel put = kernel("put_u32");
    Parameters parameters = new Parameters(2).set(1, 1).add(out);
    Parameters copy = parameters.clone();
    put.launch(ONE_THREAD, parameters);
    try (Gate gate = Gate.on(device)) {
      put.launch(ONE_THREAD, parameters.set(0, out.atOffset(4)).set(1, 2));
      put.launch(ONE_THREAD, parameters.set(0, out.atOffset(8)).set(1, 3L));
      put.launch(ONE_THREAD, copy.set(0, out.atOffset(12)));
      gate.open();
    }
    assertArrayEquals(new int[] {1, 2, 3, 1}, ints(out, 4));
  }

  @Test
  void reusedParametersAreCheckedAgainstEachKernelAndEachChange() throws Exception {
    CudaKernel put = kernel("put_u32");
    Parameters parameters = new Parameters(out, 300);
    put.launch(ONE_THREAD, parameters);
    assertCode(CudaError.InvalidValue, () -> kernel("put_u8").launch(ONE_THREAD, parameters));
    put.launch(ONE_THREAD, parameters);
    assertCode(CudaError.InvalidValue, () -> put.launch(ONE_THREAD, parameters.set(1, 1L << 40)));
  }

  @Test
  void parametersNoticeThatTheirBufferWasClosed() throws Exception {
    CudaKernel put = kernel("put_u64");
    CudaBuffer doomed = zeroed(16);
    Parameters parameters = new Parameters(out, doomed.atOffset(8));
    put.launch(ONE_THREAD, parameters);
    doomed.close();
    assertClosed(() -> put.launch(ONE_THREAD, parameters));
    assertClosed(() -> put.launch(ONE_THREAD, parameters.clone()));
    assertClosed(() -> put.launch(ONE_THREAD, out, doomed));
    assertClosed(() -> new Parameters(out, doomed));
    assertClosed(() -> new Parameters(1).add(doomed));
    assertClosed(() -> parameters.set(0, doomed));
    put.launch(ONE_THREAD, parameters.set(1, 8L));
    assertEquals(8, firstInt(out));
  }

  @Test
  void aLaunchWithReusedParametersAllocatesNothing() throws Exception {
    CudaKernel saxpy = kernel("saxpy");
    var grid = new CudaGrid(1, 1, own(new CudaStream(device)));
    CudaBuffer x = zeroed(4);
    x.fillFloat(1, 1);
    var parameters = new Parameters(1, 0f, x, out);
    var threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
    int launches = 500;
    int rounds = 3;
    long least = Long.MAX_VALUE;
    // The JVM allocates for itself while it links and compiles, so the best round counts.
    for (int round = 0; round < rounds; round++) {
      long before = threads.getCurrentThreadAllocatedBytes();
      for (int i = 0; i < launches; i++) {
        saxpy.launch(grid, parameters.set(1, 2f).set(2, x));
      }
      least = Math.min(least, threads.getCurrentThreadAllocatedBytes() - before);
    }
    assertTrue(least < launches, least + " bytes in " + launches + " launches");
    assertEquals(2f * launches * rounds, Float.intBitsToFloat(firstInt(out)));
  }

  @Test
  void theKernelSeesTheGridItWasGiven() throws Exception {
    kernel("shape").launch(new CudaGrid(new Dim3(2, 3, 4), new Dim3(5, 6, 7), 512), out);
    assertArrayEquals(new int[] {5040, 2, 3, 4, 5, 6, 7, 512}, ints(out, 8));
  }

  @ParameterizedTest
  @CsvSource({
    "0, 1, 1, 1, grid, 0",
    "-1, 1, 1, 1, grid, 1",
    "1, 65536, 1, 1, 65536, 65535",
    "1, 1, 0, 1, block, 0",
    "1, 1, 2048, 1, 2048, 1024",
    "1, 1, 1, 65, 65, 64",
    "1, 1, 64, 32, 2048, 1024"
  })
  void aRefusedShapeNamesTheLimit(
      int gridX, int gridY, int blockX, int blockZ, String asked, String limit) throws Exception {
    var grid = new CudaGrid(new Dim3(gridX, gridY), new Dim3(blockX, 1, blockZ));
    assertCode(CudaError.InvalidValue, () -> kernel("nothing").launch(grid), asked, limit);
    device.synchronize();
  }

  @Test
  void aKernelsOwnBlockLimitIsNamed() throws Exception {
    CudaKernel narrow = kernel("narrow");
    assertEquals(64, narrow.getAttribute(CudaFunction.ATTRIBUTE_MAX_THREADS_PER_BLOCK));
    narrow.launch(new CudaGrid(1, 64));
    assertCode(CudaError.InvalidValue, () -> narrow.launch(new CudaGrid(1, 96)), 96, 64);
  }

  @ParameterizedTest
  @ValueSource(ints = {4, 48 * 1024, 60 * 1024})
  void dynamicSharedMemoryNeedsNoOptingIn(int bytes) throws Exception {
    kernel("relay").launch(new CudaGrid(1, 1, bytes), out, bytes);
    assertEquals(bytes, firstInt(out));
  }

  @Test
  void moreSharedMemoryThanTheDeviceHasIsRefused() throws Exception {
    CudaKernel relay = kernel("relay");
    var grid = new CudaGrid(1, 1, 1_000_000);
    assertCode(CudaError.InvalidValue, () -> relay.launch(grid, out, 4), "shared", 1_000_000);
    assertCode(CudaError.InvalidValue, () -> relay.launch(new CudaGrid(1, 1, -1), out, 4));
  }

  @Test
  void functionsDescribeThemselvesAndKernelsForward() throws Exception {
    CudaFunction function = module().getFunction("relay");
    var relay = new CudaKernel(module(), function);
    assertTrue(function.getAttribute(CudaFunction.ATTRIBUTE_SHARED_SIZE_BYTES) >= 64);
    assertTrue(function.getAttribute(CudaFunction.ATTRIBUTE_NUM_REGS) > 0);
    assertEquals(0, function.getAttribute(CudaFunction.ATTRIBUTE_LOCAL_SIZE_BYTES));
    assertEquals(52, function.getAttribute(CudaFunction.ATTRIBUTE_PTX_VERSION));
    assertEquals(
        device.getAttribute(CudaDevice.ATTRIBUTE_COMPUTE_CAPABILITY),
        function.getAttribute(CudaFunction.ATTRIBUTE_BINARY_VERSION));
    for (int attribute = 0; attribute <= 6; attribute++) {
      assertEquals(function.getAttribute(attribute), relay.getAttribute(attribute));
    }
    assertCode(CudaError.InvalidValue, () -> function.getAttribute(7));
    assertCode(CudaError.InvalidValue, () -> relay.getAttribute(-1));
  }

  @Test
  void preferencesLeaveTheKernelWorking() throws Exception {
    CudaFunction function = module().getFunction("relay");
    CudaKernel relay = kernel("relay");
    for (CacheConfig config : CacheConfig.values()) {
      function.setCacheConfig(config);
      relay.setCacheConfig(config);
    }
    for (SharedMemConfig config : SharedMemConfig.values()) {
      function.setSharedMemConfig(config);
      relay.setSharedMemConfig(config);
    }
    assertThrows(NullPointerException.class, () -> relay.setCacheConfig(null));
    assertThrows(NullPointerException.class, () -> relay.setSharedMemConfig(null));
    relay.launch(new CudaGrid(1, 1, 8), out, 8);
    assertEquals(8, firstInt(out));
    assertEquals(CacheConfig.PREFER_NONE, device.getCacheConfig());
  }
}
