package cuda4j.tests.sharing;

import static cuda4j.tests.support.Adder.BYTES;
import static cuda4j.tests.support.CudaAssertions.assertClosed;
import static cuda4j.tests.support.CudaAssertions.assertCode;
import static cuda4j.tests.support.CudaAssertions.assertRefused;
import static org.junit.jupiter.api.Assertions.assertEquals;

import com.ibm.cuda.CudaBuffer;
import com.ibm.cuda.CudaError;
import com.ibm.cuda.CudaGraph;
import com.ibm.cuda.CudaGraphBuilder;
import com.ibm.cuda.DeviceFeature;
import com.ibm.cuda.GraphNode;
import com.ibm.cuda.junit.NeedsDevice;
import com.ibm.cuda.junit.NeedsGpu;
import com.ibm.cuda.sharing.ExternalMemory;
import com.ibm.cuda.sharing.ExternalSemaphore;
import com.ibm.cuda.vmm.AddressRange;
import com.ibm.cuda.vmm.Descriptor;
import com.ibm.cuda.vmm.PhysicalMemory;
import com.ibm.cuda.vmm.PhysicalMemory.Option;
import cuda4j.tests.support.Gate;
import cuda4j.tests.support.OnStreams;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledForJreRange;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Another API's memory and semaphores. */
class ExternalTest extends OnStreams {
  private static final String NEEDS_FOREIGN = "calling Vulkan needs Java 22";
  private static final long SIZE = 2 << 20;

  @Test
  @NeedsGpu("imports external memory")
  void externalMemoryIsMappedInPartsThatOutliveIt() throws Exception {
    var original = own(new PhysicalMemory(device, SIZE, Option.SHAREABLE));
    CudaBuffer whole = own(own(new AddressRange(device, SIZE)).map(0, original));
    stream.fillInt(whole, 1);
    ExternalMemory memory;
    try (Descriptor descriptor = original.toDescriptor()) {
      memory = own(new ExternalMemory(device, descriptor, SIZE, false));
    }
    CudaBuffer part = own(memory.map(4096, BYTES));
    assertRefused(IndexOutOfBoundsException.class, () -> memory.map(SIZE, 1));
    memory.close();
    assertClosed(() -> memory.map(0, 1));

    try (Gate gate = Gate.on(stream)) {
      gate.openAfter(50);
      adder.add(stream, part, 2);
      part.close();
    }
    assertAll(1, whole.slice(0, 4096));
    assertAll(3, whole.slice(4096, 4096 + BYTES));
  }

  @Test
  @NeedsDevice(features = DeviceFeature.VIRTUAL_MEMORY_MANAGEMENT_SUPPORTED)
  void aRefusedDescriptorIsLeftOpen() throws Exception {
    Descriptor descriptor =
        own(own(new PhysicalMemory(device, SIZE, Option.SHAREABLE)).toDescriptor());
    for (var kind : ExternalSemaphore.Kind.values()) {
      assertCode(
          CudaError.InvalidValue,
          () -> new ExternalSemaphore(device, descriptor, kind),
          "not of a semaphore");
    }
    assertRefused(
        IllegalArgumentException.class, () -> new ExternalMemory(device, descriptor, 0, false));
    assertEquals(SIZE, own(PhysicalMemory.fromDescriptor(device, descriptor, SIZE)).getLength());
  }

  @Test
  @NeedsGpu("calls Vulkan")
  @EnabledForJreRange(minVersion = 22, disabledReason = NEEDS_FOREIGN)
  void aKernelReadsWhatVulkanWroteOnceVulkanSignals() throws Exception {
    Vulkan vulkan = own(new Vulkan(device.getUuid()));
    Vulkan.Buffer buffer = vulkan.newBuffer(SIZE);
    long done = vulkan.newSemaphore(false);
    var memory = own(new ExternalMemory(device, own(vulkan.export(buffer)), SIZE, false));
    var semaphore =
        own(new ExternalSemaphore(device, own(vulkan.export(done)), ExternalSemaphore.Kind.BINARY));
    CudaBuffer mapped = own(memory.map(0, SIZE));

    vulkan.fillThenSignal(buffer, 30, done);
    semaphore.await(stream, 0);
    adder.sum(stream, out, mapped.atOffset(SIZE - BYTES), 3);
    assertAll(33, out);
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  @NeedsGpu("calls Vulkan")
  @EnabledForJreRange(minVersion = 22, disabledReason = NEEDS_FOREIGN)
  void aTimelineOrdersAStreamBothWays(boolean inGraph) throws Exception {
    Vulkan vulkan = own(new Vulkan(device.getUuid()));
    long timeline = vulkan.newSemaphore(true);
    Descriptor descriptor = own(vulkan.export(timeline));
    var semaphore = own(new ExternalSemaphore(device, descriptor, ExternalSemaphore.Kind.TIMELINE));
    CudaGraph graph = inGraph ? own(CudaGraph.capture(device, step(semaphore, 1))) : null;

    for (long value = 1; value < 10; value += 4) {
      if (graph == null) {
        step(semaphore, value).queueIn(stream);
      } else {
        graph.update(step(semaphore, value));
        graph.launch(stream);
      }
      Thread.sleep(20);
      int before = stream.query();
      vulkan.signal(timeline, value);
      stream.synchronize();
      assertEquals(CudaError.NotReady, before);
      assertEquals(value + 1, vulkan.valueOf(timeline));
    }
    assertAll(3, out);
  }

  @Test
  @NeedsGpu("calls Vulkan")
  @EnabledForJreRange(minVersion = 22, disabledReason = NEEDS_FOREIGN)
  void aSemaphoresNodesTakeNewValues() throws Exception {
    Vulkan vulkan = own(new Vulkan(device.getUuid()));
    long timeline = vulkan.newSemaphore(true);
    Descriptor descriptor = own(vulkan.export(timeline));
    var semaphore = own(new ExternalSemaphore(device, descriptor, ExternalSemaphore.Kind.TIMELINE));
    var builder = own(new CudaGraphBuilder(device));
    var await = builder.add(queue -> semaphore.await(queue, 1));
    var signal = builder.add(queue -> semaphore.signal(queue, 2), await);
    CudaGraph graph = own(builder.build());
    graph.update(await, like -> like.add(queue -> semaphore.await(queue, 5)));
    graph.update(signal, like -> like.add(queue -> semaphore.signal(queue, 9)));
    assertEquals(
        List.of(
            new GraphNode.SemaphoreWait(List.of(5L)), new GraphNode.SemaphoreSignal(List.of(9L))),
        graph.getNodes().stream().map(GraphNode::operation).toList());

    vulkan.signal(timeline, 5);
    graph.launch(stream);
    stream.synchronize();
    assertEquals(9, vulkan.valueOf(timeline));
  }

  private CudaGraph.Work step(ExternalSemaphore semaphore, long value) {
    return queue -> {
      semaphore.await(queue, value);
      adder.add(queue, out, 1);
      semaphore.signal(queue, value + 1);
    };
  }
}
