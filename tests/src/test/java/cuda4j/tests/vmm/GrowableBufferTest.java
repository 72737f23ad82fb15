package cuda4j.tests.vmm;

import static cuda4j.tests.support.Adder.BYTES;
import static cuda4j.tests.support.CudaAssertions.assertClosed;
import static cuda4j.tests.support.CudaAssertions.assertCode;
import static cuda4j.tests.support.CudaAssertions.assertRefused;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.ibm.cuda.CudaBuffer;
import com.ibm.cuda.CudaDevice;
import com.ibm.cuda.CudaError;
import com.ibm.cuda.CudaGraph;
import com.ibm.cuda.DeviceFeature;
import com.ibm.cuda.junit.NeedsDevice;
import com.ibm.cuda.vmm.GrowableBuffer;
import cuda4j.tests.support.Gate;
import cuda4j.tests.support.OnStreams;
import cuda4j.tests.support.Threads;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;

@NeedsDevice(features = DeviceFeature.VIRTUAL_MEMORY_MANAGEMENT_SUPPORTED)
class GrowableBufferTest extends OnStreams {
  private static final long TEBIBYTE = 1L << 40;
  private static final int MEBIBYTE = 1 << 20;

  @Test
  void growingKeepsTheAddressAndTheContents() throws Exception {
    var buffer = own(new GrowableBuffer(device, TEBIBYTE));
    long address = buffer.asBuffer().getAddress();
    assertEquals(List.of(0L, TEBIBYTE), List.of(buffer.getLength(), buffer.getMaxLength()));

    var random = new Random(2);
    byte[] expected = new byte[9 * MEBIBYTE + 1];
    random.nextBytes(expected);
    for (int length = 0; length < expected.length; ) {
      int longer = Math.min(expected.length, length + 1 + random.nextInt(3 * MEBIBYTE));
      CudaBuffer grown = buffer.growTo(longer);
      assertEquals(address, grown.getAddress());
      assertEquals(longer, grown.getLength());
      grown.atOffset(length).copyFrom(expected, length, longer);
      length = longer;
    }
    assertArrayEquals(expected, contents(buffer.growTo(1)));
  }

  @Test
  void viewsQueuedWorkAndGraphsSurviveGrowth() throws Exception {
    var buffer = own(new GrowableBuffer(device, 64 * MEBIBYTE));
    CudaBuffer early = buffer.growTo(BYTES);
    CudaGraph graph = own(CudaGraph.capture(device, queue -> adder.add(queue, early, 10)));
    try (Gate gate = Gate.on(stream)) {
      gate.openAfter(50);
      stream.fillInt(early, 1);
      buffer.growTo(8 * MEBIBYTE);
    }
    graph.launch(stream);
    assertAll(11, buffer.asBuffer().slice(0, BYTES));

    buffer.asBuffer().close();
    assertAll(11, early);
    buffer.close();
    assertClosed(() -> stream.fillInt(early, 0));
    assertClosed(() -> buffer.growTo(1));
    assertClosed(buffer::asBuffer);
    graph.launch(stream);
    stream.synchronize();
  }

  @Test
  void itCanGrowDuringACapture() throws Exception {
    var buffer = own(new GrowableBuffer(device, 4 * MEBIBYTE));
    own(CudaGraph.capture(device, queue -> queue.fillInt(buffer.growTo(3 * MEBIBYTE), 4)))
        .launch(stream);
    assertAll(4, buffer.asBuffer());
  }

  @Test
  void threadsMayGrowItTogether() throws Exception {
    var buffer = own(new GrowableBuffer(device, 8 * MEBIBYTE));
    Threads.together(
        8,
        number -> {
          long start = (long) number * MEBIBYTE;
          stream.fillInt(buffer.growTo(start + MEBIBYTE).slice(start, start + MEBIBYTE), number);
        });
    for (int number = 0; number < 8; number++) {
      long start = (long) number * MEBIBYTE;
      assertAll(number, buffer.asBuffer().slice(start, start + MEBIBYTE));
    }
  }

  @Test
  void aRefusedGrowthLeavesItAsItWas() throws Exception {
    var buffer = own(new GrowableBuffer(device, TEBIBYTE));
    stream.fillInt(buffer.growTo(BYTES), 3);
    assertCode(CudaError.MemoryAllocation, () -> buffer.growTo(TEBIBYTE), "free");
    assertRefused(IllegalArgumentException.class, () -> buffer.growTo(TEBIBYTE + 1), TEBIBYTE);
    assertRefused(IllegalArgumentException.class, () -> buffer.growTo(-1), -1);
    assertEquals(BYTES, buffer.getLength());
    assertAll(3, buffer.growTo(5 * MEBIBYTE).slice(0, BYTES));

    for (long most : new long[] {0, -1, Long.MAX_VALUE}) {
      assertRefused(IllegalArgumentException.class, () -> new GrowableBuffer(device, most), most);
    }
    assertCode(CudaError.InvalidDevice, () -> new GrowableBuffer(device, 1, new CudaDevice(99)));
  }

  @Test
  void closingGivesTheMemoryBack() throws Exception {
    long bytes = device.getFreeMemory() / 8;
    for (int round = 0; round < 10; round++) {
      try (var buffer = new GrowableBuffer(device, bytes)) {
        buffer.growTo(bytes);
        assertTrue(device.getFreeMemory() <= device.getTotalMemory() - bytes);
      }
    }
  }
}
