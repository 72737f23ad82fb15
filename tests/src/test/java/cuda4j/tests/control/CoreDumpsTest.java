package cuda4j.tests.control;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.ibm.cuda.CudaDevice;
import com.ibm.cuda.CudaException;
import com.ibm.cuda.DeviceFeature;
import com.ibm.cuda.control.CoreDumps;
import com.ibm.cuda.junit.NeedsDevice;
import com.ibm.cuda.junit.NeedsGpu;
import cuda4j.tests.support.Adder;
import cuda4j.tests.support.ChildJvm;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The settings last as long as the process, so each test has a JVM of its own. */
@NeedsGpu("writes core dumps")
@NeedsDevice(features = DeviceFeature.CORE_DUMPS)
class CoreDumpsTest {
  @Test
  void aDeviceStartsWithTheDefaultsAndThenHasItsOwn() throws Exception {
    new ChildJvm()
        .run(
            () -> {
              var device = new CudaDevice(0);
              var first = new CoreDumps(false, "first dümp", false);
              var second = new CoreDumps(false, "2nd", true);
              first.makeDefault();
              assertEquals(first, CoreDumps.of(device));
              second.applyTo(device);
              assertEquals(second, CoreDumps.of(device));
              assertEquals(first, CoreDumps.defaults());
            });
  }

  @Test
  void aFaultWritesTheFileAndTheJvmLivesOn(@TempDir Path folder) throws Exception {
    Path dump = folder.resolve("kernel.core");
    String file = dump.toString();
    new ChildJvm()
        .run(
            () -> {
              var settings = new CoreDumps(true, file, false);
              settings.makeDefault();
              assertEquals(settings, CoreDumps.of(new CudaDevice(0)));
              fault();
            });
    assumeTrue(
        Files.exists(dump) || dumpsByItsOwnVariables(folder.resolve("control.core")),
        "the driver writes no dump on this system even by its own variables");
    assertThat(Files.readAllBytes(dump)).startsWith(0x7f, 'E', 'L', 'F');
  }

  private static boolean dumpsByItsOwnVariables(Path dump) throws Exception {
    new ChildJvm()
        .variable("CUDA_ENABLE_COREDUMP_ON_EXCEPTION", "1")
        .variable("CUDA_COREDUMP_GENERATION_FLAGS", "skip_abort,skip_global_memory")
        .variable("CUDA_COREDUMP_FILE", dump.toString())
        .run(CoreDumpsTest::fault);
    return Files.exists(dump);
  }

  private static void fault() throws Exception {
    var device = new CudaDevice(0);
    Adder.load(device).sum(device.getDefaultStream(), null, null, 1);
    assertTrue(assertThrows(CudaException.class, device::synchronize).isFatal());
  }
}
