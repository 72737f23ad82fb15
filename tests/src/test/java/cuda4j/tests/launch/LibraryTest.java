package cuda4j.tests.launch;

import static cuda4j.tests.support.CudaAssertions.assertClosed;
import static cuda4j.tests.support.CudaAssertions.assertCode;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertEquals;

import com.ibm.cuda.Cuda;
import com.ibm.cuda.CudaBuffer;
import com.ibm.cuda.CudaDevice;
import com.ibm.cuda.CudaError;
import com.ibm.cuda.CudaException;
import com.ibm.cuda.CudaGraph;
import com.ibm.cuda.CudaGrid;
import com.ibm.cuda.CudaJitOptions;
import com.ibm.cuda.CudaKernel;
import com.ibm.cuda.CudaLibrary;
import com.ibm.cuda.CudaStream;
import com.ibm.cuda.compiler.CudaCompiler;
import com.ibm.cuda.compiler.CudaSource;
import com.ibm.cuda.junit.DeviceTest;
import com.ibm.cuda.junit.NeedsToolkit;
import cuda4j.tests.support.ChildJvm;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Code that is loaded once for all devices. */
@DeviceTest
@NeedsToolkit
class LibraryTest {
  private static final CudaGrid ONE_THREAD = new CudaGrid(1, 1);

  private static byte[] ptx() throws Exception {
    return CudaCompiler.compile(CudaSource.ofResource(LibraryTest.class, "library.cu"))
        .toByteArray();
  }

  private static int read(CudaBuffer buffer) throws CudaException {
    int[] value = new int[1];
    buffer.copyTo(value);
    return value[0];
  }

  private static void useEveryDevice() throws Exception {
    try (var library = new CudaLibrary(ptx())) {
      CudaLibrary.Kernel count = library.getKernel("tools::count");
      for (int id = 0; id < Cuda.getDeviceCount(); id++) {
        var device = new CudaDevice(id);
        try (var out = new CudaBuffer(device, 4)) {
          CudaBuffer calls = library.getGlobal(device, "calls").asBuffer();
          assertEquals(0, read(calls));
          calls.copyFrom(new int[] {10});
          count.on(device).launch(ONE_THREAD, out, id + 1);
          assertEquals(11 + id, read(out));
          assertEquals(11 + id, read(calls));
          library.getKernel("share").on(device).launch(ONE_THREAD, out);
          assertEquals(101 + id, read(out));
          assertEquals(
              101 + id, read(library.getGlobal(new CudaDevice(0), "everywhere").asBuffer()));
        }
      }
    }
  }

  @Test
  void kernelsAndVariablesWorkOnEveryDevice() throws Exception {
    useEveryDevice();
  }

  @Test
  void devicesHaveTheirOwnVariablesAndShareManagedOnes() throws Exception {
    new ChildJvm()
        .setting("driver", "cpu")
        .setting("cpu.devices", "3")
        .run(
            () -> {
              assertEquals(3, Cuda.getDeviceCount());
              useEveryDevice();
            });
  }

  @Test
  void aLibraryDescribesItselfWithoutADevice(CudaDevice device) throws Exception {
    try (var library = new CudaLibrary(ptx())) {
      assertEquals(List.of("share", "slow", "tools::count"), library.getKernelNames());
      CudaLibrary.Kernel count = library.getKernel("tools::count");
      assertEquals("tools::count(int*, int)", count.getSignature().toString());
      assertEquals(
          count.getSignature().getParameters(), count.on(device).getSignature().getParameters());
      assertCode(-500, () -> library.getKernel("cuont"), "cuont", "tools::count", "mangled");
      assertCode(-500, () -> library.getGlobal(device, "cals"), "cals");
      assertCode(-500, () -> library.getUnifiedFunctionAddress("absent"), "absent");
      assertCode(CudaError.InvalidDevice, () -> count.on(new CudaDevice(99)));
      assertCode(
          CudaError.InvalidValue,
          () -> count.on(device).launch(ONE_THREAD, null, 1.0),
          "parameter 1");
    }
  }

  @Test
  void aBadImageGivesTheCompilersLog(CudaDevice device) throws Exception {
    byte[] broken = new String(ptx(), UTF_8).replace("ret;", "retire;").getBytes(UTF_8);
    // The driver chooses when to compile.
    assertCode(
        -218,
        () -> {
          try (var library = new CudaLibrary(broken, new CudaJitOptions())) {
            library.getKernel("share").on(device);
          }
        },
        "retire");
  }

  @Test
  void closingEndsEveryUseButNotQueuedWork(CudaDevice device) throws Exception {
    int steps = device.isCpu() ? 200_000 : 20_000_000;
    var library = new CudaLibrary(ptx());
    CudaLibrary.Kernel slow = library.getKernel("slow");
    CudaKernel kernel = slow.on(device);
    CudaBuffer calls = library.getGlobal(device, "calls").asBuffer();
    try (var out = new CudaBuffer(device, 4)) {
      kernel.launch(ONE_THREAD, out, steps);
      kernel.launch(ONE_THREAD, out, steps);
      library.close();
      library.close();
      assertEquals(2 * steps, read(out));
      assertClosed(() -> kernel.launch(ONE_THREAD, out, 1));
      assertClosed(() -> slow.on(device));
      assertClosed(() -> library.getKernel("slow"));
      assertClosed(() -> read(calls));
    }
  }

  @Test
  void aGraphKeepsItsLibraryLoaded(CudaDevice device) throws Exception {
    var library = new CudaLibrary(ptx());
    CudaKernel count = library.getKernel("tools::count").on(device);
    try (var out = new CudaBuffer(device, 4);
        var stream = new CudaStream(device);
        var graph =
            CudaGraph.capture(device, into -> count.launch(ONE_THREAD.withStream(into), out, 2))) {
      library.close();
      graph.launch(stream);
      graph.launch(stream);
      assertEquals(4, read(out));
    }
  }
}
