package cuda4j.tests.api;

import static com.ibm.cuda.CudaJitInputType.PTX;
import static cuda4j.tests.api.JitOptionsTest.assertPlausibleTime;
import static cuda4j.tests.api.JitOptionsTest.reporting;
import static cuda4j.tests.api.ModuleTest.INVALID_PTX;
import static cuda4j.tests.support.CudaAssertions.assertClosed;
import static cuda4j.tests.support.CudaAssertions.assertCode;
import static cuda4j.tests.support.CudaAssertions.assertMentions;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.ibm.cuda.CudaDevice;
import com.ibm.cuda.CudaError;
import com.ibm.cuda.CudaException;
import com.ibm.cuda.CudaJitInputType;
import com.ibm.cuda.CudaJitOptions;
import com.ibm.cuda.CudaJitTarget;
import com.ibm.cuda.CudaKernel;
import com.ibm.cuda.CudaLinker;
import com.ibm.cuda.CudaModule;
import com.ibm.cuda.junit.NeedsGpu;
import com.sun.management.OperatingSystemMXBean;
import cuda4j.tests.support.Threads;
import java.io.IOException;
import java.io.InputStream;
import java.lang.management.ManagementFactory;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Linking, and what a link reports. */
class LinkerTest extends OnDevice {
  @Test
  void twoHalvesLinkIntoAModuleThatOutlivesTheLinker() throws Exception {
    var linker = new CudaLinker(device);
    var callee = new TrickleStream("\ufeff// caf\u00e9\n" + Ptx.CALLEE);
    assertSame(linker, linker.add(PTX, Ptx.bytes(Ptx.CALLER.strip()), null));
    assertSame(linker, linker.add(PTX, callee, "call\u00e9e.ptx"));
    assertTrue(callee.closed);
    byte[] image = linker.complete();
    linker.destroy();
    assertTriples(image);
    assertEquals("", linker.getInfoLogBuffer());
    assertEquals("", linker.getErrorLogBuffer());
    assertEquals(0, linker.getWallTime());
  }

  /** NVIDIA's linker keeps state in the thread that calls it. */
  @Test
  void eachStepOfALinkMayComeFromAnotherThread() throws Exception {
    var linker = new CudaLinker(device);
    Threads.onNewThread(() -> linker.add(PTX, Ptx.unseen(Ptx.CALLER), "caller.ptx"));
    Threads.onNewThread(() -> linker.add(PTX, Ptx.unseen(Ptx.CALLEE), "callee.ptx"));
    Threads.onNewThread(() -> assertTriples(linker.complete()));
    Threads.onNewThread(linker::destroy);
  }

  @Test
  void aLinkReportsItsLogAndTimeEvenAfterItIsDestroyed() throws Exception {
    CudaJitOptions options = reporting();
    var linker = new CudaLinker(device, options);
    assertTriples(addBothHalves(linker).complete());
    linker.destroy();
    assertMentions(linker.getInfoLogBuffer(), "put_tripled");
    assertEquals("", linker.getErrorLogBuffer());
    assertPlausibleTime(linker.getWallTime());
    assertEquals(options.getInfoLogBuffer(), linker.getInfoLogBuffer());
    assertEquals(options.getWallTime(), linker.getWallTime());
  }

  @Test
  void aFailedAddShowsInTheLinkersLog() throws Exception {
    CudaLinker linker = own(new CudaLinker(device, reporting()));
    assertCode(
        INVALID_PTX, () -> linker.add(PTX, Ptx.unseen(Ptx.BROKEN), "broken.ptx"), "frobnicate");
    assertMentions(linker.getErrorLogBuffer(), "frobnicate");
    assertTrue(linker.getWallTime() >= 0 && linker.getWallTime() < 120_000);
  }

  @Test
  void aFailedCompleteShowsInTheLinkersLog() throws Exception {
    CudaLinker linker = own(new CudaLinker(device, reporting()));
    linker.add(PTX, Ptx.unseen(Ptx.CALLER), "caller.ptx");
    assertThrows(CudaException.class, linker::complete);
    assertMentions(linker.getErrorLogBuffer(), "'triple'");
  }

  @Test
  void failuresCarryTheLogUnasked() throws Exception {
    CudaLinker broken = own(new CudaLinker(device, null));
    assertCode(INVALID_PTX, () -> broken.add(PTX, Ptx.unseen(Ptx.BROKEN), null), "frobnicate");
    assertEquals("", broken.getErrorLogBuffer());
    CudaLinker partial = own(new CudaLinker(device)).add(PTX, Ptx.unseen(Ptx.CALLER), null);
    assertMentions(assertThrows(CudaException.class, partial::complete).getMessage(), "'triple'");
  }

  @Test
  void anInputsOwnOptionsReceiveItsResults() throws Exception {
    CudaLinker linker = own(new CudaLinker(device, new CudaJitOptions().setLogVerbose(true)));
    CudaJitOptions good = reporting();
    linker.add(PTX, Ptx.unseen(Ptx.CALLER), "caller.ptx", good);
    assertFalse(good.getInfoLogBuffer().isBlank());
    assertEquals("", good.getErrorLogBuffer());

    CudaJitOptions bad = reporting();
    var broken = new TrickleStream(Ptx.BROKEN);
    assertCode(INVALID_PTX, () -> linker.add(PTX, broken, "broken.ptx", bad), "frobnicate");
    assertTrue(broken.closed);
    assertMentions(bad.getErrorLogBuffer(), "frobnicate");
  }

  @Test
  void aLinkerSurvivesEveryOtherUseOfItsOptions() throws Exception {
    CudaJitOptions options = reporting();
    CudaLinker linker = own(new CudaLinker(device, options));
    options.setMaxRegisters(64);
    own(new CudaModule(device, Ptx.bytes(Ptx.KERNELS), options));
    new CudaLinker(device, options).destroy();
    linker.add(PTX, Ptx.unseen(Ptx.CALLER), "caller.ptx", options);
    linker.add(PTX, Ptx.unseen(Ptx.CALLEE), "callee.ptx");
    assertTriples(linker.complete());
    assertMentions(linker.getInfoLogBuffer(), "triple");
  }

  @Test
  void aFailedConstructorKeepsNoLogBuffers() {
    var system = (OperatingSystemMXBean) ManagementFactory.getOperatingSystemMXBean();
    int logSize = 1 << 20;
    int attempts = 1000;
    long before = system.getCommittedVirtualMemorySize();
    for (int i = 0; i < attempts; i++) {
      CudaJitOptions options = new CudaJitOptions().setInfoLogBufferSize(logSize);
      assertCode(CudaError.InvalidDevice, () -> new CudaLinker(new CudaDevice(-1), options));
    }
    long growth = system.getCommittedVirtualMemorySize() - before;
    assertTrue(growth < (long) attempts * logSize / 2, "grew by " + growth + " bytes");
  }

  @ParameterizedTest
  @EnumSource
  void bytesOfTheWrongKindAreRefused(CudaJitInputType type) throws Exception {
    for (byte[] data : new byte[][] {{}, Ptx.bytes("not a program of any kind")}) {
      CudaLinker linker = own(new CudaLinker(device));
      assertThrows(CudaException.class, () -> linker.add(type, data, "input").complete());
    }
  }

  @Test
  void nullIsTestedBeforeTheDestroyedState() throws Exception {
    var linker = new CudaLinker(device);
    var unreadable = TrickleStream.failing();
    assertThrows(IOException.class, () -> linker.add(PTX, unreadable, null));
    assertTrue(unreadable.closed);
    linker.close();
    linker.destroy();
    byte[] data = Ptx.bytes(Ptx.CALLEE);
    assertThrows(NullPointerException.class, () -> linker.add(null, data, "name"));
    assertThrows(NullPointerException.class, () -> linker.add(PTX, (byte[]) null, "name"));
    assertThrows(NullPointerException.class, () -> linker.add(PTX, (InputStream) null, "name"));
    assertClosed(() -> linker.add(PTX, data, "name"));
    assertClosed(linker::complete);
  }

  @Test
  @NeedsGpu("the CPU device makes no machine code")
  void aCubinForAnotherArchitectureIsRefused() throws Exception {
    boolean turing = device.getAttribute(CudaDevice.ATTRIBUTE_COMPUTE_CAPABILITY) / 10 == 7;
    CudaJitTarget other = turing ? CudaJitTarget.Compute80 : CudaJitTarget.Compute75;
    CudaLinker linker = own(new CudaLinker(device, new CudaJitOptions().setTarget(other)));
    byte[] cubin = addBothHalves(linker).complete();
    assertCode(CudaError.NoKernelImageForDevice, () -> new CudaModule(device, cubin));
  }

  private static CudaLinker addBothHalves(CudaLinker linker) throws CudaException {
    return linker
        .add(PTX, Ptx.unseen(Ptx.CALLER), "caller.ptx")
        .add(PTX, Ptx.unseen(Ptx.CALLEE), "callee.ptx");
  }

  private void assertTriples(byte[] image) throws CudaException {
    new CudaKernel(own(new CudaModule(device, image)), "put_tripled").launch(ONE_THREAD, out, 14);
    assertEquals(42, firstInt(out));
  }
}
