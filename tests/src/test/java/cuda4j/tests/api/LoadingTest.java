package cuda4j.tests.api;

import static cuda4j.tests.support.CudaAssertions.assertCode;
import static cuda4j.tests.support.CudaAssertions.assertMentions;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.ibm.cuda.Cuda;
import com.ibm.cuda.CudaDevice;
import com.ibm.cuda.CudaError;
import com.ibm.cuda.CudaGrid;
import com.ibm.cuda.CudaJitOptions;
import com.ibm.cuda.CudaKernel;
import com.ibm.cuda.CudaModule;
import com.ibm.cuda.CudaPermission;
import com.ibm.cuda.junit.NeedsGpu;
import cuda4j.tests.support.ChildJvm;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledForJreRange;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.JRE;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

/** Finding a driver, and saying why when it or our library cannot be used. */
@EnabledOnOs(OS.LINUX)
class LoadingTest {
  @TempDir static Path mockFolder;

  @Test
  void theCpuDeviceIsNeverChosenSilently() throws Exception {
    String reason =
        new ChildJvm()
            .setting("driver", null)
            .run(
                () -> {
                  assertFalse(Cuda.getDeviceCount() > 0 && new CudaDevice(0).isCpu());
                  Cuda.getUnavailableReason().ifPresent(System.out::print);
                })
            .out();
    assumeTrue(!reason.isEmpty(), "needs a machine without a GPU");
    assertMentions(reason, "libcuda.so.1");
  }

  @Test
  void aMissingDriverIsNamed() throws Exception {
    String path = mockFolder.resolve("no such driver.so").toString();
    assertUnavailable(new ChildJvm().setting("driver", path), path);
  }

  @Test
  void aLibraryThatIsNoDriverIsNamed() throws Exception {
    assertUnavailable(new ChildJvm().setting("driver", "libm.so.6"), "libm.so.6");
  }

  @Test
  void theToolkitsStubIsRecognised() throws Exception {
    ChildJvm child = MockDriver.install(mockFolder).variable("MOCK_INIT", "34");
    assertUnavailable(child, "libcuda.so.1", "stub");
  }

  @Test
  void hiddenDevicesAreExplained() throws Exception {
    ChildJvm child = MockDriver.install(mockFolder).variable("MOCK_INIT", "100");
    assertUnavailable(child.variable("CUDA_VISIBLE_DEVICES", "-1"), "CUDA_VISIBLE_DEVICES", "-1");
  }

  @Test
  @NeedsGpu("the variable belongs to NVIDIA's driver")
  void aHiddenGpuIsExplained() throws Exception {
    ChildJvm child = new ChildJvm().setting("driver", "gpu").variable("CUDA_VISIBLE_DEVICES", "");
    assertUnavailable(child, "CUDA_VISIBLE_DEVICES");
  }

  @Test
  void anOldDriverGivesBothVersions() throws Exception {
    ChildJvm child = MockDriver.install(mockFolder).variable("MOCK_VERSION", "10020");
    assertUnavailable(child, "10.2", "11.8");
  }

  @Test
  void autoPrefersAGpuAndFallsBackToTheCpu() throws Exception {
    MockDriver.install(mockFolder)
        .setting("driver", "auto")
        .run(() -> assertEquals(0, MockDriver.state().contexts()));
    MockDriver.install(mockFolder)
        .setting("driver", "auto")
        .variable("MOCK_INIT", "100")
        .run(() -> assertTrue(new CudaDevice(0).isCpu()));
  }

  @Test
  void thePropertyOverridesTheVariable() throws Exception {
    new ChildJvm()
        .setting("driver", "cpu")
        .variable("CUDA4J_DRIVER", "absent.so")
        .run(() -> assertTrue(new CudaDevice(0).isCpu()));
  }

  @Test
  @EnabledForJreRange(min = JRE.JAVA_24, disabledReason = "native access is denied from Java 24")
  void deniedNativeAccessGivesTheFlagAndValuesNeedNoLibrary() throws Exception {
    new ChildJvm()
        .withoutNativeAccess()
        .flags("--illegal-native-access=deny")
        .run(
            () -> {
              useValuesThatNeedNoLibrary();
              assertCannotLoad("--enable-native-access=ALL-UNNAMED");
            });
  }

  private static void assertCannotLoad(Object... causes) {
    var error = assertThrows(UnsatisfiedLinkError.class, () -> Cuda.getDeviceCount());
    assertMentions(error.getMessage(), causes);
  }

  @SuppressWarnings("removal")
  private static void useValuesThatNeedNoLibrary() {
    ValueTypesTest.assertNoResults(new CudaJitOptions().setMaxRegisters(32));
    var parameters = new CudaKernel.Parameters(1);
    assertSame(parameters, parameters.add(1));
    assertEquals(2, new CudaGrid(2, 3).gridDimX);
    assertNull(new CudaModule.Cache().get(null, "key"));
    assertEquals("loadModule", new CudaPermission("loadModule").getName());
  }

  private static void assertUnavailable(ChildJvm child, String... causes) throws Exception {
    List<String> parts = List.of(causes);
    child.run(
        () -> {
          assertEquals(0, Cuda.getDeviceCount());
          assertEquals(0, CudaDevice.getCount());
          assertMentions(Cuda.getUnavailableReason().orElseThrow(), parts.toArray());
          assertCode(CudaError.NoDevice, Cuda::getDriverVersion, parts.toArray());
          assertCode(CudaError.NoDevice, Cuda::getRuntimeVersion);
          assertCode(CudaError.NoDevice, () -> Cuda.allocatePinnedHostBuffer(4));
          DeviceQueryTest.assertEveryOperationGives(CudaError.NoDevice, new CudaDevice(0));
        });
  }
}
