package cuda4j.tests.control;

import static cuda4j.tests.support.CudaAssertions.assertCode;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.ibm.cuda.Cuda;
import com.ibm.cuda.CudaBuffer;
import com.ibm.cuda.CudaDevice;
import com.ibm.cuda.CudaError;
import com.ibm.cuda.CudaGraph;
import com.ibm.cuda.CudaGraphBuilder;
import com.ibm.cuda.DeviceFeature;
import com.ibm.cuda.control.BudgetWatch;
import com.ibm.cuda.control.DeviceControl;
import com.ibm.cuda.control.Waiting;
import com.ibm.cuda.junit.NeedsDevice;
import com.ibm.cuda.junit.NeedsGpu;
import cuda4j.tests.support.ChildJvm;
import cuda4j.tests.support.OnStreams;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Test;

/** The primary context's state, and the memory that graphs reserve. */
@NeedsGpu("has a context's flags")
@NeedsDevice(features = DeviceFeature.DEVICE_CONTROL)
class DeviceControlTest {
  @Test
  void flagsHoldFromBeforeTheFirstUseAndCanChangeAfterIt() throws Exception {
    new ChildJvm().variable("CUDA_MODULE_LOADING", "LAZY").run(DeviceControlTest::changeFlags);
  }

  private static void changeFlags() throws Exception {
    var device = new CudaDevice(0);
    var control = new DeviceControl(device);
    control.setWaiting(Waiting.BLOCK);
    assertFalse(control.isActive());

    DeviceControl.Facts facts = control.getFacts();
    assertTrue(control.isActive());
    assertEquals(Waiting.BLOCK, control.getWaiting());
    assertEquals(
        device.getAttribute(CudaDevice.ATTRIBUTE_MULTIPROCESSOR_COUNT), facts.multiprocessors());
    assertThat(facts.apiVersion()).isBetween(3020, Cuda.getDriverVersion());
    assertTrue(facts.lazyLoading());
    assertEquals(facts, control.getFacts());

    assertFalse(control.hasSynchronousCopies());
    control.setSynchronousCopies(true);
    for (Waiting waiting : Waiting.values()) {
      control.setWaiting(waiting);
      assertEquals(waiting, control.getWaiting());
      assertTrue(control.hasSynchronousCopies());
    }
    control.setSynchronousCopies(false);
    assertFalse(control.hasSynchronousCopies());
  }

  @Test
  void graphMemoryIsCountedAndTrimmed(CudaDevice device) throws Exception {
    long bytes = 256 << 20;
    var control = new DeviceControl(device);
    try (var builder = new CudaGraphBuilder(device)) {
      builder.fillInt(builder.allocate(bytes), 1);
      try (CudaGraph graph = builder.build()) {
        graph.launch(device.getDefaultStream());
        device.synchronize();
        assertThat(control.getGraphMemory().reservedBytes()).isGreaterThanOrEqualTo(bytes);
      }
    }
    control.trimGraphMemory();
    assertThat(control.getGraphMemory().reservedBytes()).isLessThan(bytes);
    assertThat(control.getGraphMemory().peakUsedBytes()).isGreaterThanOrEqualTo(bytes);
    control.resetGraphMemoryPeaks();
    assertThat(control.getGraphMemory().peakReservedBytes()).isLessThan(bytes);
  }

  @Test
  void workGoesOnWithNoProfilerAttached(CudaDevice device) throws Exception {
    var control = new DeviceControl(device);
    try (var buffer = new CudaBuffer(device, 4)) {
      control.setProfiling(true);
      buffer.fillInt(4, 1);
      control.setProfiling(false);
      OnStreams.assertAll(4, buffer);
    }
  }

  @Test
  void theBudgetCanBeWatchedWhereItSaysSo(CudaDevice device) throws Exception {
    if (device.has(DeviceFeature.BUDGET_WATCH)) {
      var excess = new AtomicLong();
      new BudgetWatch(device, excess::set).close();
      assertEquals(0, excess.get());
    } else {
      assertCode(CudaError.NotSupported, () -> new BudgetWatch(device, bytes -> {}), "budget");
    }
  }
}
