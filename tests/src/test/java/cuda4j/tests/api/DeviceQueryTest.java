package cuda4j.tests.api;

import static cuda4j.tests.support.CudaAssertions.assertCode;
import static org.junit.jupiter.api.Assertions.assertAll;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNotNull;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.ibm.cuda.Cuda;
import com.ibm.cuda.CudaBuffer;
import com.ibm.cuda.CudaDevice;
import com.ibm.cuda.CudaDevice.CacheConfig;
import com.ibm.cuda.CudaDevice.Limit;
import com.ibm.cuda.CudaDevice.SharedMemConfig;
import com.ibm.cuda.CudaError;
import com.ibm.cuda.CudaEvent;
import com.ibm.cuda.CudaLinker;
import com.ibm.cuda.CudaStream;
import com.ibm.cuda.junit.DeviceTest;
import cuda4j.tests.support.ChildJvm;
import java.lang.reflect.Field;
import java.util.Optional;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.function.Executable;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What a device says about itself, and what can be set on it. */
@DeviceTest
class DeviceQueryTest {
  /** Every operation on a device that does not exist fails with one code. */
  static void assertEveryOperationGives(int code, CudaDevice absent) {
    assertAll(
        Stream.<Executable>of(
                absent::getName,
                absent::getCacheConfig,
                absent::getSharedMemConfig,
                absent::getFreeMemory,
                absent::getTotalMemory,
                absent::getGreatestStreamPriority,
                absent::getLeastStreamPriority,
                absent::synchronize,
                () -> absent.getAttribute(CudaDevice.ATTRIBUTE_WARP_SIZE),
                () -> absent.getAttribute(CudaDevice.ATTRIBUTE_COMPUTE_CAPABILITY),
                () -> absent.getLimit(Limit.STACK_SIZE),
                () -> absent.setLimit(Limit.STACK_SIZE, 1024),
                () -> absent.setCacheConfig(CacheConfig.PREFER_NONE),
                () -> absent.setSharedMemConfig(SharedMemConfig.DEFAULT_BANK_SIZE),
                () -> absent.addCallback(() -> {}),
                () -> absent.canAccessPeer(new CudaDevice(0)),
                () -> new CudaDevice(0).canAccessPeer(absent),
                () -> new CudaDevice(0).enablePeerAccess(absent),
                () -> absent.disablePeerAccess(new CudaDevice(0)),
                () -> new CudaBuffer(absent, 4),
                () -> new CudaStream(absent),
                () -> new CudaEvent(absent),
                () -> new CudaLinker(absent),
                () -> Ptx.load(absent))
            .map(operation -> () -> assertCode(code, operation)));
    assertCode(CudaError.InvalidValue, () -> absent.getAttribute(15));
  }

  @Test
  @SuppressWarnings("deprecation")
  void countAndVersionsAgree() throws Exception {
    assertTrue(Cuda.getDeviceCount() > 0);
    assertEquals(Optional.empty(), Cuda.getUnavailableReason());
    assertEquals(Cuda.getDeviceCount(), CudaDevice.getCount());
    int version = Cuda.getDriverVersion();
    assertTrue(version >= 11_080 && version % 10 == 0, "version " + version);
    assertEquals(version, Cuda.getRuntimeVersion());
    assertEquals(version, CudaDevice.getDriverVersion());
    assertEquals(version, CudaDevice.getRuntimeVersion());
  }

  @Test
  void theNameTellsTheCpuDeviceFromAGpu(CudaDevice device) throws Exception {
    assertTrue(device.getName().matches("\\p{Print}+"), device.getName());
    assertEquals(device.getName().startsWith("cuda4j CPU device"), device.isCpu());
  }

  @Test
  void everyNamedAttributeIsAnswered(CudaDevice device) throws Exception {
    int answered = 0;
    for (Field field : CudaDevice.class.getFields()) {
      if (field.getName().startsWith("ATTRIBUTE_")) {
        assertTrue(device.getAttribute(field.getInt(null)) >= 0, field.getName());
        answered++;
      }
    }
    assertTrue(answered >= 77);
    assertEquals(32, device.getAttribute(CudaDevice.ATTRIBUTE_WARP_SIZE));
    assertEquals(1024, device.getAttribute(CudaDevice.ATTRIBUTE_MAX_THREADS_PER_BLOCK));
    assertEquals(64, device.getAttribute(CudaDevice.ATTRIBUTE_MAX_BLOCK_DIM_Z));
    assertEquals(65_535, device.getAttribute(CudaDevice.ATTRIBUTE_MAX_GRID_DIM_Y));
    assertEquals(
        10 * device.getAttribute(CudaDevice.ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR)
            + device.getAttribute(CudaDevice.ATTRIBUTE_COMPUTE_CAPABILITY_MINOR),
        device.getAttribute(CudaDevice.ATTRIBUTE_COMPUTE_CAPABILITY));
  }

  @ParameterizedTest
  @ValueSource(ints = {Integer.MIN_VALUE, -2, 0, 15, 44, 79, 100_000})
  void otherAttributesAreRefused(int attribute, CudaDevice device) {
    assertCode(CudaError.InvalidValue, () -> device.getAttribute(attribute));
  }

  @Test
  void anIdOutOfRangeFailsOnlyWhenUsed() throws Exception {
    for (int id : new int[] {-1, Cuda.getDeviceCount(), Integer.MAX_VALUE}) {
      assertEveryOperationGives(CudaError.InvalidDevice, new CudaDevice(id));
    }
  }

  @Test
  void freeMemoryIsPartOfTheTotal(CudaDevice device) throws Exception {
    try (var buffer = new CudaBuffer(device, 8 << 20)) {
      long free = device.getFreeMemory();
      assertTrue(free > 0 && free <= device.getTotalMemory() - buffer.getLength(), "free " + free);
    }
  }

  /** In its own JVM, since the heap and the FIFO can be sized only before their first use. */
  @Test
  void limitsAndPreferencesReadBack() throws Exception {
    new ChildJvm()
        .run(
            () -> {
              var device = new CudaDevice(0);
              assertEquals(1024, device.getLimit(Limit.STACK_SIZE));
              assertEquals(8 << 20, device.getLimit(Limit.MALLOC_HEAP_SIZE));
              assertEquals(2048, device.getLimit(Limit.DEV_RUNTIME_PENDING_LAUNCH_COUNT));
              device.setLimit(Limit.STACK_SIZE, 2048);
              device.setLimit(Limit.MALLOC_HEAP_SIZE, 32 << 20);
              device.setLimit(Limit.PRINTF_FIFO_SIZE, 16 << 20);
              device.setLimit(Limit.DEV_RUNTIME_PENDING_LAUNCH_COUNT, 4096);
              assertEquals(2048, device.getLimit(Limit.STACK_SIZE));
              assertEquals(32 << 20, device.getLimit(Limit.MALLOC_HEAP_SIZE));
              assertEquals(16, device.getLimit(Limit.PRINTF_FIFO_SIZE) >> 20);
              assertEquals(4096, device.getLimit(Limit.DEV_RUNTIME_PENDING_LAUNCH_COUNT));
              if (device.getAttribute(CudaDevice.ATTRIBUTE_COMPUTE_CAPABILITY) >= 90) {
                assertCode(
                    CudaError.UnsupportedLimit,
                    () -> device.getLimit(Limit.DEV_RUNTIME_SYNC_DEPTH));
              }

              assertEquals(CacheConfig.PREFER_NONE, device.getCacheConfig());
              for (CacheConfig config : CacheConfig.values()) {
                device.setCacheConfig(config);
                CacheConfig read = device.getCacheConfig();
                assertTrue(
                    read == config || read == CacheConfig.PREFER_NONE, config + " reads " + read);
              }
              for (SharedMemConfig config : SharedMemConfig.values()) {
                device.setSharedMemConfig(config);
                assertEquals(SharedMemConfig.FOUR_BYTE_BANK_SIZE, device.getSharedMemConfig());
              }
            });
  }

  @Test
  void aDeviceIsNotItsOwnPeer(CudaDevice device) throws Exception {
    assertFalse(device.canAccessPeer(device));
    assertCode(CudaError.PeerAccessUnsupported, () -> device.enablePeerAccess(device));
  }

  @Test
  void nullArgumentsAreRefused(CudaDevice device) throws Exception {
    assertAll(
        Stream.<Executable>of(
                () -> device.addCallback(null),
                () -> device.canAccessPeer(null),
                () -> device.enablePeerAccess(null),
                () -> device.disablePeerAccess(null),
                () -> device.getLimit(null),
                () -> device.setLimit(null, 1),
                () -> device.setCacheConfig(null),
                () -> device.setSharedMemConfig(null),
                () -> new CudaBuffer(null, 4),
                () -> new CudaStream(null),
                () -> new CudaStream(null, 0, 0),
                () -> new CudaEvent(null),
                () -> new CudaLinker(null))
            .map(call -> () -> assertThrows(NullPointerException.class, call)));
    assertNotNull(device.getName());
  }
}
