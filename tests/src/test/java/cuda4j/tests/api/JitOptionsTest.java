package cuda4j.tests.api;

import static cuda4j.tests.api.ModuleTest.INVALID_PTX;
import static cuda4j.tests.support.CudaAssertions.assertCode;
import static cuda4j.tests.support.CudaAssertions.assertMentions;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Named.named;

import com.ibm.cuda.CudaDevice;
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
import com.ibm.cuda.junit.NeedsGpu;
import java.lang.reflect.Method;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** JIT options on a working driver. {@link DriverCallTest} checks the values that it is sent. */
class JitOptionsTest extends OnDevice {
  static CudaJitOptions reporting() {
    return new CudaJitOptions()
        .setInfoLogBufferSize(16_384)
        .setErrorLogBufferSize(16_384)
        .setLogVerbose(true)
        .recordWallTime();
  }

  static void assertPlausibleTime(float milliseconds) {
    assertTrue(milliseconds > 1e-4 && milliseconds < 120_000, milliseconds + " ms");
  }

  static Stream<Named<UnaryOperator<CudaJitOptions>>> settings() {
    return Stream.of(
        named("max registers", options -> options.setMaxRegisters(32)),
        named("max registers 0", options -> options.setMaxRegisters(0)),
        named("wall time", CudaJitOptions::recordWallTime),
        named("info log", options -> options.setInfoLogBufferSize(1)),
        named("error log", options -> options.setErrorLogBufferSize(1)),
        named("level 0", options -> options.setOptimizationLevel(0)),
        named("level 4", options -> options.setOptimizationLevel(9).setOptimizationLevel(4)),
        named("target from context", CudaJitOptions::setTargetFromCuContext),
        named("prefer binary", options -> options.setJitFallbackStrategy(Fallback.PreferBinary)),
        named("prefer PTX", options -> options.setJitFallbackStrategy(Fallback.PreferPtx)),
        named("null fallback", options -> options.setJitFallbackStrategy(null)),
        named("debug info", options -> options.setGenerateDebugInfo(true)),
        named("quiet", options -> options.setLogVerbose(false)),
        named("line info", options -> options.setGenerateLineInfo(true)),
        named("L1 on", options -> options.setCacheMode(CacheMode.L1_ENABLED)),
        named("L1 off", options -> options.setCacheMode(CacheMode.L1_DISABLED)),
        named("null cache mode", options -> options.setCacheMode(null)));
  }

  @ParameterizedTest
  @MethodSource("settings")
  void eachSettingGivesAWorkingModuleAndAWorkingLink(UnaryOperator<CudaJitOptions> setting)
      throws Exception {
    var options = new CudaJitOptions();
    assertSame(options, setting.apply(options));
    assertCounts(new CudaModule(device, Ptx.bytes(Ptx.KERNELS), options));
    assertCounts(link(options));
  }

  @Test
  void aLoadReportsItsLogTimeAndThreads() throws Exception {
    CudaJitOptions options = reporting().setThreadsPerBlock(128);
    assertCounts(new CudaModule(device, Ptx.unseen(Ptx.KERNELS), options));
    assertMentions(options.getInfoLogBuffer(), "saxpy");
    assertFalse(options.getInfoLogBuffer().contains("\0"));
    assertEquals("", options.getErrorLogBuffer());
    assertPlausibleTime(options.getWallTime());
    assertTrue(options.getThreadsPerBlock() >= 128, "threads " + options.getThreadsPerBlock());

    String log = options.getInfoLogBuffer();
    options.setInfoLogBufferSize(0);
    assertEquals(log, options.getInfoLogBuffer());
    assertPlausibleTime(options.getWallTime());
  }

  @Test
  void eachLoadReplacesTheResultsOfTheLast() throws Exception {
    CudaJitOptions options = reporting();
    for (int i = 0; i < 2; i++) {
      assertCode(
          INVALID_PTX, () -> new CudaModule(device, Ptx.unseen(Ptx.BROKEN), options), "frobnicate");
      assertMentions(options.getErrorLogBuffer(), "frobnicate");
      assertFalse(options.getInfoLogBuffer().contains("saxpy"));
      assertTrue(options.getWallTime() >= 0 && options.getWallTime() < 120_000);

      own(new CudaModule(device, Ptx.unseen(Ptx.KERNELS), options));
      assertEquals("", options.getErrorLogBuffer());
      assertMentions(options.getInfoLogBuffer(), "saxpy");
    }
  }

  @Test
  void resultsThatWereNotAskedForAreEmpty() {
    CudaJitOptions options = new CudaJitOptions().setLogVerbose(true).setErrorLogBufferSize(0);
    assertCode(
        INVALID_PTX, () -> new CudaModule(device, Ptx.unseen(Ptx.BROKEN), options), "frobnicate");
    ValueTypesTest.assertNoResults(options);
  }

  @Test
  void aLogIsCutToItsSize() {
    CudaJitOptions options = new CudaJitOptions().setErrorLogBufferSize(16);
    assertCode(INVALID_PTX, () -> new CudaModule(device, Ptx.unseen(Ptx.BROKEN), options));
    String log = options.getErrorLogBuffer();
    assertTrue(log.matches("\\p{Print}{1,16}"), log);
  }

  @Test
  void aCloneHasTheSettingsAndNotTheResults() throws Exception {
    CudaJitOptions options = reporting();
    own(new CudaModule(device, Ptx.unseen(Ptx.KERNELS), options));
    Method clone = CudaJitOptions.class.getDeclaredMethod("clone");
    clone.setAccessible(true);
    var copy = (CudaJitOptions) clone.invoke(options);
    ValueTypesTest.assertNoResults(copy);
    options.setInfoLogBufferSize(0);
    own(new CudaModule(device, Ptx.unseen(Ptx.KERNELS), copy));
    assertMentions(copy.getInfoLogBuffer(), "saxpy");
  }

  @Test
  void badValuesFailWhenTheyAreUsed() {
    assertRefused(CudaError.InvalidValue, new CudaJitOptions().setOptimizationLevel(5));
    assertRefused(CudaError.InvalidValue, new CudaJitOptions().setOptimizationLevel(-1));
    assertRefused(CudaError.InvalidValue, new CudaJitOptions().setThreadsPerBlock(0));
    assertRefused(CudaError.MemoryAllocation, new CudaJitOptions().setInfoLogBufferSize(-1));
    assertRefused(CudaError.MemoryAllocation, new CudaJitOptions().setErrorLogBufferSize(-1));
  }

  @Test
  void theDevicesOwnTargetWorksAndAncientOnesDoNot() throws Exception {
    int capability = device.getAttribute(CudaDevice.ATTRIBUTE_COMPUTE_CAPABILITY);
    CudaJitOptions options =
        new CudaJitOptions().setTarget(CudaJitTarget.valueOf("Compute" + capability));
    assertCounts(new CudaModule(device, Ptx.unseen(Ptx.KERNELS), options));
    assertCounts(link(options));
    assertCode(
        CudaError.InvalidValue,
        () -> new CudaModule(device, Ptx.unseen(Ptx.KERNELS), options.setThreadsPerBlock(64)));

    CudaJitOptions ancient = new CudaJitOptions().setTarget(CudaJitTarget.Compute10);
    assertCode(
        CudaError.InvalidValue, () -> new CudaModule(device, Ptx.unseen(Ptx.KERNELS), ancient));
    ancient.setTarget(CudaJitTarget.Compute35);
    assertThrows(
        CudaException.class, () -> new CudaModule(device, Ptx.unseen(Ptx.KERNELS), ancient));
  }

  @Test
  @NeedsGpu("the CPU device allocates no registers")
  void registerAndThreadTargetsShapeTheCode() throws Exception {
    assertTrue(registersOfHungryKernel(new CudaJitOptions()) > 64);
    assertTrue(registersOfHungryKernel(new CudaJitOptions().setMaxRegisters(32)) <= 32);
    assertTrue(registersOfHungryKernel(new CudaJitOptions().setThreadsPerBlock(1024)) <= 64);
  }

  /** Compiles a kernel that must hold 100 values at once. */
  private int registersOfHungryKernel(CudaJitOptions options) throws CudaException {
    var ptx = new StringBuilder(Ptx.CALLEE);
    ptx.append(".visible .entry hungry(.param .u64 data) {\n");
    ptx.append(".reg .b32 %r<100>; .reg .b64 %rd; ld.param.u64 %rd, [data];\n");
    for (int i = 0; i < 100; i++) {
      ptx.append("ld.volatile.global.u32 %r" + i + ", [%rd];\n");
    }
    for (int i = 0; i < 100; i++) {
      ptx.append("st.volatile.global.u32 [%rd], %r" + i + ";\n");
    }
    CudaModule hungry = own(new CudaModule(device, Ptx.unseen(ptx + "ret; }\n"), options));
    return hungry.getFunction("hungry").getAttribute(CudaFunction.ATTRIBUTE_NUM_REGS);
  }

  private CudaModule link(CudaJitOptions options) throws CudaException {
    try (var linker = new CudaLinker(device, options)) {
      linker.add(CudaJitInputType.PTX, Ptx.bytes(Ptx.KERNELS), "kernels.ptx");
      return new CudaModule(device, linker.complete());
    }
  }

  private void assertCounts(CudaModule loaded) throws CudaException {
    out.fillInt(0, 1);
    new CudaKernel(own(loaded), "count").launch(ONE_THREAD, out);
    assertEquals(41, firstInt(out));
  }

  private void assertRefused(int code, CudaJitOptions options) {
    byte[] image = Ptx.bytes(Ptx.CALLEE);
    assertCode(code, () -> new CudaModule(device, image, options));
    assertCode(code, () -> new CudaLinker(device, options));
    assertCode(
        code, () -> own(new CudaLinker(device)).add(CudaJitInputType.PTX, image, null, options));
  }
}
