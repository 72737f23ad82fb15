package cuda4j.tests.launch;

import static cuda4j.tests.support.CudaAssertions.assertCode;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.ibm.cuda.Cuda;
import com.ibm.cuda.CudaDevice;
import com.ibm.cuda.CudaError;
import com.ibm.cuda.CudaGrid;
import com.ibm.cuda.CudaKernel;
import com.ibm.cuda.DeviceAttribute;
import com.ibm.cuda.DeviceFeature;
import com.ibm.cuda.FunctionAttribute;
import cuda4j.tests.support.CudaHeader;
import java.lang.reflect.Field;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;

/** The typed attributes of devices and kernels. */
class AttributesTest extends WithKernels {
  private static final Pattern DECLARATION =
      Pattern.compile("(?m)^\\s*(CU_\\w+)\\s*=\\s*(\\d+),?(.*)");
  private static final int KNOWN_VERSION = 13_000;

  @Test
  void theAttributesAreTheCurrentOnesOfCudasHeader() throws Exception {
    Set<String> theirs = new TreeSet<>();
    DECLARATION
        .matcher(CudaHeader.read())
        .results()
        .filter(match -> match.group(1).matches("CU_(DEVICE|FUNC)_ATTRIBUTE_.*"))
        .filter(match -> !match.group(3).contains("Deprecated"))
        .forEach(match -> theirs.add(match.group(1) + "=" + match.group(2)));
    Set<String> ours = new TreeSet<>();
    for (Enum<?>[] constants :
        List.<Enum<?>[]>of(DeviceAttribute.values(), cudasFeatures(), FunctionAttribute.values())) {
      for (Enum<?> constant : constants) {
        Field code = constant.getDeclaringClass().getDeclaredField("code");
        code.setAccessible(true);
        String prefix = constant instanceof FunctionAttribute ? "CU_FUNC" : "CU_DEVICE";
        ours.add(prefix + "_ATTRIBUTE_" + constant.name() + "=" + code.get(constant));
      }
    }
    assertEquals(theirs, ours);
  }

  /** The features that are attributes of their own in CUDA come first. */
  private static DeviceFeature[] cudasFeatures() {
    return Arrays.stream(DeviceFeature.values())
        .takeWhile(feature -> feature != DeviceFeature.SHAREABLE_POOLS)
        .toArray(DeviceFeature[]::new);
  }

  @Test
  void typedAttributesAgreeWithTheOriginalOnes() throws Exception {
    int compared = 0;
    for (Field field : CudaDevice.class.getFields()) {
      String name = field.getName().replaceFirst("^ATTRIBUTE_", "");
      for (DeviceAttribute attribute : DeviceAttribute.values()) {
        if (attribute.name().equals(name)) {
          assertEquals(device.getAttribute(field.getInt(null)), device.getAttribute(attribute));
          compared++;
        }
      }
      for (DeviceFeature feature : DeviceFeature.values()) {
        if (feature.name().equals(name)) {
          assertEquals(device.getAttribute(field.getInt(null)) != 0, device.has(feature), name);
          compared++;
        }
      }
    }
    assertEquals(75, compared);
    assertCode(CudaError.InvalidValue, () -> device.getAttribute(95));
    assertCode(CudaError.InvalidDevice, () -> new CudaDevice(99).has(DeviceFeature.INTEGRATED));
  }

  @Test
  void aCurrentDriverKnowsEveryAttribute() throws Exception {
    assumeTrue(Cuda.getDriverVersion() >= KNOWN_VERSION, "the driver is older than CUDA 13");
    for (DeviceAttribute attribute : DeviceAttribute.values()) {
      device.getAttribute(attribute);
    }
    CudaKernel relay = kernel("relay");
    Map<FunctionAttribute, Integer> values = new HashMap<>();
    for (FunctionAttribute attribute : FunctionAttribute.values()) {
      values.put(attribute, relay.getAttribute(attribute));
    }
    assertEquals(64, values.get(FunctionAttribute.SHARED_SIZE_BYTES));
    assertEquals(48 * 1024 - 64, values.get(FunctionAttribute.MAX_DYNAMIC_SHARED_SIZE_BYTES));
    assertEquals(-1, values.get(FunctionAttribute.PREFERRED_SHARED_MEMORY_CARVEOUT));
  }

  @Test
  void attributesCanBeSetWithoutBreakingLaunches() throws Exception {
    CudaKernel relay = kernel("relay");
    CudaGrid grid = ONE_THREAD.withSharedMemBytes(4096);
    relay.launch(grid, out, 1024);
    relay.setAttribute(FunctionAttribute.MAX_DYNAMIC_SHARED_SIZE_BYTES, 16);
    relay.setAttribute(FunctionAttribute.PREFERRED_SHARED_MEMORY_CARVEOUT, 25);
    assertEquals(25, relay.getAttribute(FunctionAttribute.PREFERRED_SHARED_MEMORY_CARVEOUT));
    relay.launch(grid, out, 4096);
    assertReported(4096, 3, 4);
    assertCode(
        CudaError.InvalidValue,
        () -> relay.setAttribute(FunctionAttribute.NUM_REGS, 7),
        "relay",
        7);
  }
}
