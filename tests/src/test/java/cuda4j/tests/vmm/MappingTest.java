package cuda4j.tests.vmm;

import static cuda4j.tests.support.Adder.BYTES;
import static cuda4j.tests.support.Adder.COUNT;
import static cuda4j.tests.support.CudaAssertions.assertClosed;
import static cuda4j.tests.support.CudaAssertions.assertCode;
import static cuda4j.tests.support.CudaAssertions.assertRefused;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.ibm.cuda.CudaBuffer;
import com.ibm.cuda.CudaDevice;
import com.ibm.cuda.CudaError;
import com.ibm.cuda.CudaException;
import com.ibm.cuda.CudaGraph;
import com.ibm.cuda.DeviceFeature;
import com.ibm.cuda.MemoryAccess;
import com.ibm.cuda.vmm.AddressRange;
import com.ibm.cuda.vmm.Descriptor;
import com.ibm.cuda.vmm.PhysicalMemory;
import com.ibm.cuda.vmm.PhysicalMemory.Option;
import cuda4j.tests.support.Adder;
import cuda4j.tests.support.ChildJvm;
import cuda4j.tests.support.Gate;
import cuda4j.tests.support.OnStreams;
import cuda4j.tests.support.Threads;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Physical memory, address ranges, and the buffers that join them. */
class MappingTest extends OnStreams {
  private long granule;
  private AddressRange range;

  @BeforeEach
  void reserve() throws Exception {
    assumeTrue(device.has(DeviceFeature.VIRTUAL_MEMORY_MANAGEMENT_SUPPORTED), "no virtual memory");
    granule = PhysicalMemory.getGranularity(device);
    range = own(new AddressRange(device, 4 * granule));
  }

  @Test
  void copiesFillsAndKernelsCrossFromPieceToPiece() throws Exception {
    CudaBuffer whole = own(range.map(granule, piece(1), piece(2)));
    assertEquals(range.getAddress() + granule, whole.getAddress());
    assertEquals(3 * granule, whole.getLength());

    int[] values = new Random(1).ints(whole.getLength() / Integer.BYTES).toArray();
    whole.copyFrom(values);
    long start = granule - BYTES / 2;
    CudaBuffer seam = whole.slice(start, start + BYTES);
    adder.add(stream, seam, 5);
    stream.synchronize();
    for (int i = 0; i < COUNT; i++) {
      values[(int) start / Integer.BYTES + i] += 5;
    }
    int[] actual = new int[values.length];
    whole.copyTo(actual);
    assertArrayEquals(values, actual);

    stream.fillInt(seam, 9);
    stream.copy(seam, out);
    assertAll(9, out);
  }

  @Test
  void aPieceThatIsMappedTwiceIsARing() throws Exception {
    PhysicalMemory piece = piece(1);
    CudaBuffer ring = own(range.map(0, piece, piece));
    stream.copy(filled(3), ring.atOffset(granule - BYTES / 2));
    assertAll(3, ring.slice(0, BYTES / 2));
    assertAll(3, ring.atOffset(2 * granule - BYTES / 2));
  }

  @Test
  void contentsMoveWithTheMemoryAndAddressesCanBeUsedAgain() throws Exception {
    PhysicalMemory first = piece(1);
    try (CudaBuffer mapped = range.map(0, first)) {
      stream.fillInt(mapped, 1);
    }
    CudaBuffer second = own(range.map(0, piece(1)));
    stream.fillInt(second, 2);
    assertAll(1, own(range.map(3 * granule, first)));
    assertAll(2, second);
  }

  @Test
  void aBufferOutlivesItsMemoryAndItsRange() throws Exception {
    PhysicalMemory piece = piece(1);
    CudaBuffer mapped = own(range.map(0, piece));
    piece.close();
    assertClosed(() -> range.map(granule, piece));
    range.close();
    assertClosed(() -> range.map(granule, piece(1)));
    stream.fillInt(mapped, 4);
    assertAll(4, mapped);
  }

  @Test
  void closingWaitsForQueuedWork() throws Exception {
    CudaBuffer mapped = holding(7);
    try (Gate gate = Gate.on(other)) {
      gate.openAfter(50);
      adder.sum(other, out, mapped, 1);
      mapped.close();
      assertTrue(gate.isOpen());
    }
    assertAll(8, out);
    assertClosed(() -> stream.fillInt(mapped, 0));
  }

  @Test
  void aCallbackMayCloseWhatLaterWorkUses() throws Exception {
    CudaBuffer mapped = holding(7);
    var closed = new CompletableFuture<Object>();
    try (Gate gate = Gate.on(other)) {
      other.addCallback(
          () -> {
            try {
              mapped.close();
              closed.complete(mapped);
            } catch (CudaException failure) {
              closed.completeExceptionally(failure);
            }
          });
      adder.sum(other, out, mapped, 1);
      gate.open();
    }
    assertSame(mapped, closed.get());
    assertAll(8, out);
  }

  @Test
  void aGraphKeepsItsMappingAndACaptureSurvivesAnUnmapping() throws Exception {
    CudaBuffer mapped = holding(7);
    CudaBuffer unrelated = range.map(granule, piece(1));
    CudaGraph graph =
        own(
            CudaGraph.capture(
                device,
                queue -> {
                  adder.sum(queue, out, mapped, 2);
                  mapped.close();
                  unrelated.close();
                }));
    range.close();
    graph.launch(stream);
    assertAll(9, out);
  }

  @Test
  void closingRacesSafelyWithQueuing() throws Exception {
    for (int round = 0; round < 5; round++) {
      CudaBuffer mapped = holding(round);
      stream.copy(mapped.slice(0, BYTES), out);
      Threads.together(
          2,
          number -> {
            if (number == 0) {
              Thread.sleep(1);
              mapped.close();
            } else {
              assertClosed(
                  () -> {
                    for (; ; stream.synchronize()) {
                      adder.sum(stream, out, mapped, 0);
                    }
                  });
            }
          });
      assertAll(round, out);
    }
  }

  @Test
  void aMappingThatOverlapsAnotherChangesNothing() throws Exception {
    CudaBuffer there = own(range.map(granule, piece(1)));
    stream.fillInt(there, 6);
    assertCode(CudaError.InvalidValue, () -> range.map(0, piece(1), piece(1)), "must be free");
    assertCode(CudaError.InvalidValue, () -> range.map(0, piece(3)), "must be free");
    own(range.map(0, piece(1))).fillInt(0, COUNT);
    assertAll(6, there);
  }

  @Test
  void rightsAreSetForWholePiecesAfterQueuedWrites() throws Exception {
    CudaBuffer mapped = own(range.map(0, piece(1), piece(2)));
    try (Gate gate = Gate.on(stream)) {
      gate.openAfter(50);
      stream.fillInt(mapped, 5);
      range.setAccess(0, granule, device, MemoryAccess.READ);
    }
    assertEquals(MemoryAccess.READ, range.getAccess(granule - 1, device));
    assertEquals(MemoryAccess.READ_WRITE, range.getAccess(granule, device));
    adder.sum(stream, out, mapped, 1);
    assertAll(6, out);
    int invalid = CudaError.InvalidValue;
    assertCode(invalid, () -> mapped.fillInt(0, 1));
    assertCode(invalid, () -> mapped.copyFrom(new int[1]));
    assertCode(invalid, () -> stream.copy(out, mapped));
    assertAll(5, mapped);
    mapped.atOffset(granule).fillInt(0, 1);

    range.setAccess(0, 3 * granule, device, MemoryAccess.READ_WRITE);
    adder.add(stream, mapped, 2);
    assertAll(7, mapped.slice(0, BYTES));

    assertCode(invalid, () -> range.setAccess(0, granule, device, MemoryAccess.NONE), "own device");
    assertCode(invalid, () -> range.setAccess(granule, granule, device, MemoryAccess.READ));
    assertCode(invalid, () -> range.setAccess(3 * granule, granule, device, MemoryAccess.READ));
    assertCode(invalid, () -> range.getAccess(3 * granule, device), 3 * granule);
  }

  @Test
  void aKernelThatWritesReadOnlyMemoryFaults() throws Exception {
    new ChildJvm()
        .run(
            () -> {
              var device = new CudaDevice(0);
              long granule = PhysicalMemory.getGranularity(device);
              var range = new AddressRange(device, granule);
              CudaBuffer mapped = range.map(0, new PhysicalMemory(device, granule));
              Adder adder = Adder.load(device);
              range.setAccess(0, granule, device, MemoryAccess.READ);
              adder.add(device.getDefaultStream(), mapped, 1);
              assertTrue(assertThrows(CudaException.class, device::synchronize).isFatal());
              mapped.close();
              range.close();
            });
  }

  @Test
  void theMemoryBehindABufferCanBeMappedAgain() throws Exception {
    CudaBuffer mapped = range.map(0, piece(1), piece(2));
    stream.fillInt(mapped, 8);
    PhysicalMemory second = own(PhysicalMemory.behind(mapped.atOffset(granule + 4)));
    assertEquals(2 * granule, second.getLength());
    mapped.close();
    assertAll(8, own(range.map(0, second)));
    assertCode(CudaError.InvalidValue, () -> PhysicalMemory.behind(out), "virtual memory");
  }

  @Test
  void aDescriptorCarriesShareableMemory() throws Exception {
    PhysicalMemory original = piece(1, Option.SHAREABLE);
    assertTrue(original.getOptions().contains(Option.SHAREABLE));
    CudaBuffer first = own(range.map(0, original));
    Descriptor descriptor = original.toDescriptor();
    try (descriptor;
        var copy = Descriptor.unsafeAdopt(descriptor.duplicate())) {
      assertNotEquals(descriptor.getNumber(), copy.getNumber());
      var imported = own(PhysicalMemory.fromDescriptor(device, copy, granule));
      stream.fillInt(own(range.map(granule, imported)), 11);
      var overstated = own(PhysicalMemory.fromDescriptor(device, copy, 2 * granule));
      assertThrows(CudaException.class, () -> range.map(2 * granule, overstated));
    }
    assertAll(11, first);
    assertClosed(descriptor::getNumber);
    assertCode(CudaError.InvalidValue, () -> piece(1).toDescriptor(), "SHAREABLE");
    assertCode(CudaError.InvalidValue, () -> Descriptor.unsafeAdopt(-1), "not an open");
  }

  @ParameterizedTest
  @EnumSource(names = {"COMPRESSIBLE", "RDMA"})
  void anOptionWorksOrNamesItsFeature(Option option) throws Exception {
    DeviceFeature feature =
        option == Option.RDMA
            ? DeviceFeature.GPU_DIRECT_RDMA_WITH_CUDA_VMM_SUPPORTED
            : DeviceFeature.GENERIC_COMPRESSION_SUPPORTED;
    if (!device.has(feature)) {
      assertCode(CudaError.NotSupported, () -> piece(1, option), feature);
      return;
    }
    PhysicalMemory piece = piece(1, option);
    assertTrue(piece.getOptions().contains(option));
    CudaBuffer mapped = own(range.map(0, piece));
    stream.fillInt(mapped, 12);
    assertAll(12, mapped);
  }

  @Test
  void badSizesAndOffsetsAreRefused() throws Exception {
    var illegal = IllegalArgumentException.class;
    for (long size : new long[] {0, -granule, granule + 1}) {
      assertRefused(illegal, () -> new PhysicalMemory(device, size), granule, size);
      assertRefused(illegal, () -> new AddressRange(device, size), granule, size);
    }
    PhysicalMemory piece = piece(2);
    assertRefused(illegal, () -> range.map(4096, piece), granule, 4096);
    assertRefused(illegal, () -> range.map(0));
    assertRefused(IndexOutOfBoundsException.class, () -> range.map(3 * granule, piece));
    assertRefused(IndexOutOfBoundsException.class, () -> range.map(-granule, piece));
    assertCode(CudaError.MemoryAllocation, () -> new PhysicalMemory(device, 1L << 42), "free");
    assertThrows(CudaException.class, () -> new AddressRange(device, 1L << 62));
  }

  private PhysicalMemory piece(int granules, Option... options) throws CudaException {
    return own(new PhysicalMemory(device, granules * granule, options));
  }

  /** A buffer at the range's start that is the only owner of its memory. */
  private CudaBuffer holding(int value) throws CudaException {
    try (var piece = new PhysicalMemory(device, granule)) {
      CudaBuffer mapped = own(range.map(0, piece));
      stream.fillInt(mapped, value);
      stream.synchronize();
      return mapped;
    }
  }
}
