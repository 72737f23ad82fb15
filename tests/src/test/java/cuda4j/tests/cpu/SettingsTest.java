package cuda4j.tests.cpu;

import static cuda4j.tests.cpu.Setup.cpuJvm;
import static cuda4j.tests.support.CudaAssertions.assertCode;
import static cuda4j.tests.support.CudaAssertions.assertMentions;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.ibm.cuda.Cuda;
import com.ibm.cuda.CudaBuffer;
import com.ibm.cuda.CudaDevice;
import com.ibm.cuda.CudaError;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SettingsTest {
  private static final String FOR_AMPERE =
      Setup.HEADER.replace("sm_75", "sm_80") + ".entry k() { ret; }";

  @Test
  void byDefaultThereIsOnePlainlyNamedDevice() throws Exception {
    cpuJvm()
        .run(
            () -> {
              var device = new CudaDevice(0);
              assertEquals(1, Cuda.getDeviceCount());
              assertTrue(device.isCpu());
              assertEquals("cuda4j CPU device", device.getName());
              assertEquals(75, device.getAttribute(CudaDevice.ATTRIBUTE_COMPUTE_CAPABILITY));
              assertEquals(0, device.getAttribute(CudaDevice.ATTRIBUTE_KERNEL_EXEC_TIMEOUT));
              assertEquals(8L << 30, device.getTotalMemory());
              assertCode(
                  -218, () -> Setup.load(device, FOR_AMPERE), "sm_80", "cuda4j.cpu.capability");
            });
  }

  @Test
  void variablesApplyAndPropertiesOverrideThem() throws Exception {
    cpuJvm()
        .variable("CUDA4J_CPU_CAPABILITY", "8.6")
        .variable("CUDA4J_CPU_MEMORY", "3")
        .variable("CUDA4J_CPU_DEVICES", "2")
        .property("cuda4j.cpu.devices", "3")
        .run(
            () -> {
              var device = new CudaDevice(2);
              assertEquals(3, Cuda.getDeviceCount());
              assertEquals(86, device.getAttribute(CudaDevice.ATTRIBUTE_COMPUTE_CAPABILITY));
              Setup.load(device, FOR_AMPERE).close();

              try (var buffer = new CudaBuffer(device, 2 << 20)) {
                assertEquals((3 << 20) - buffer.getLength(), device.getFreeMemory());
                assertEquals(3 << 20, new CudaDevice(0).getFreeMemory());
                assertCode(
                    CudaError.MemoryAllocation,
                    () -> new CudaBuffer(device, 2 << 20),
                    "cuda4j.cpu.memory");
              }
              assertEquals(3 << 20, device.getFreeMemory());
            });
  }

  @ParameterizedTest(name = "{0}={1}")
  @CsvSource({
    "devices, many, from 0 to 64",
    "capability, 7.0, 7.5",
    "checks, racy, races and uninitialized",
    "timeout, -1, seconds",
    "device, 2, devices"
  })
  void anUnusableSettingLeavesNoDeviceAndIsExplained(String name, String value, String advice)
      throws Exception {
    cpuJvm()
        .setting("cpu." + name, value)
        .run(
            () -> {
              assertEquals(0, Cuda.getDeviceCount());
              assertMentions(
                  Cuda.getUnavailableReason().orElseThrow(), "cuda4j.cpu." + name, advice);
            });
  }
}
