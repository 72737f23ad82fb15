package cuda4j.tests.api;

import static cuda4j.tests.api.RoundTrip.KIB;
import static cuda4j.tests.api.RoundTrip.MIB;
import static cuda4j.tests.api.RoundTrip.assertSameBytes;
import static cuda4j.tests.support.CudaAssertions.assertClosed;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.ibm.cuda.CudaBuffer;
import com.ibm.cuda.CudaDevice;
import com.ibm.cuda.CudaGrid;
import com.ibm.cuda.CudaKernel;
import com.ibm.cuda.CudaModule;
import com.ibm.cuda.CudaStream;
import cuda4j.tests.support.ChildJvm;
import cuda4j.tests.support.Gate;
import cuda4j.tests.support.Threads;
import java.nio.Buffer;
import java.nio.CharBuffer;
import java.nio.ReadOnlyBufferException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.Future;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.function.Executable;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.NullSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Copies between the host and the device. */
class CopyTest extends OnDevice {
  private static final List<Integer> SIZES =
      List.of(0, 1, 1000, 64 * KIB, 300 * KIB, MIB, 2 * MIB, 5 * MIB + 99);

  @ParameterizedTest
  @EnumSource
  void arraysArriveIntact(Element element) throws Exception {
    for (int bytes : SIZES) {
      RoundTrip.ofArray(device, element, RoundTrip.count(element, bytes));
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"BYTE", "FLOAT"})
  void largeArraysArriveIntact(Element element) throws Exception {
    RoundTrip.ofArray(device, element, RoundTrip.count(element, 40 * MIB + 99));
  }

  @ParameterizedTest
  @EnumSource
  void nioBuffersAreCopiedByValueWhateverTheirOrder(HostBuffer kind) throws Exception {
    for (Element element : Element.values()) {
      for (int bytes : new int[] {0, 1, 70 * KIB, MIB + 99}) {
        RoundTrip.ofNio(device, element, kind, RoundTrip.count(element, bytes));
      }
    }
    RoundTrip.ofNio(device, Element.INT, kind, RoundTrip.count(Element.INT, 9 * MIB));
  }

  @ParameterizedTest
  @EnumSource
  void formsWithoutIndicesTakeTheWholeArray(Element element) throws Exception {
    byte[] sent = RoundTrip.random(64, 1);
    element.copyArray("copyFrom", out, element.decode(sent));
    assertSameBytes(sent, contents(out));
    Object received = element.newArray(64 / element.size);
    element.copyArray("copyTo", out, received);
    assertSameBytes(sent, element.encode(received));
  }

  @Test
  void textIsCopiedAsLittleEndianChars() throws Exception {
    out.copyFrom(CharBuffer.wrap("a\u20ac"));
    assertEquals(0x20ac_0061, firstInt(out));
  }

  @ParameterizedTest
  @EnumSource
  void readOnlyTargetsAreLeftUntouched(HostBuffer kind) throws Exception {
    out.fillByte((byte) 1, 64);
    for (Element element : Element.values()) {
      Buffer writable = kind.allocate(element, 4);
      element.put(writable, element.newArray(4));
      Buffer target = element.readOnly(writable);
      assertThrows(ReadOnlyBufferException.class, () -> element.copyNio("copyTo", out, target));
      assertEquals(0, target.position());
      assertSameBytes(new byte[4 * element.size], element.encode(element.values(target)));
    }
  }

  @ParameterizedTest
  @EnumSource
  void checksComeInTheOrderNullRangeFitClosed(Element element) throws Exception {
    CudaBuffer closed = new CudaBuffer(device, 5L * element.size - 1);
    closed.close();
    Object array = element.newArray(9);
    for (String copy : List.of("copyFrom", "copyTo")) {
      assertThrows(NullPointerException.class, () -> element.copyArray(copy, closed, null));
      assertThrows(NullPointerException.class, () -> element.copyRange(copy, closed, null, 3, 2));
      assertThrows(NullPointerException.class, () -> element.copyNio(copy, closed, null));
      Executable backwards = () -> element.copyRange(copy, closed, array, -1, -2);
      assertEquals(
          "fromIndex(-1) > toIndex(-2)",
          assertThrows(IllegalArgumentException.class, backwards).getMessage());
      BufferTest.assertOutOfBounds(-1, () -> element.copyRange(copy, closed, array, -1, 10));
      BufferTest.assertOutOfBounds(10, () -> element.copyRange(copy, closed, array, 0, 10));
      BufferTest.assertOutOfBounds(5, () -> element.copyRange(copy, closed, array, 2, 7));
      BufferTest.assertOutOfBounds(9, () -> element.copyArray(copy, closed, array));
      assertClosed(() -> element.copyRange(copy, closed, array, 2, 6));
      assertClosed(() -> element.copyRange(copy, closed, array, 2, 2));
      for (HostBuffer kind : HostBuffer.values()) {
        Buffer host = kind.allocate(element, 6).position(1);
        BufferTest.assertOutOfBounds(5, () -> element.copyNio(copy, closed, host));
        assertClosed(() -> element.copyNio(copy, closed, host.limit(5)));
        assertEquals(1, host.position());
      }
    }
  }

  @Test
  void manyThreadsCopyAtOnce() throws Exception {
    copyFromManyThreads(device);
  }

  @Test
  void copiesKeepTheDefaultStreamsOrder() throws Exception {
    checkOrdering(device);
  }

  /** The JVM lends out its own arrays only without {@code -Xcheck:jni}. */
  @ParameterizedTest
  @NullSource
  @ValueSource(strings = {"0", "1", "5"})
  void pinnedArraysArriveIntactUnderAnyStagingLimit(String mebibytes) throws Exception {
    new ChildJvm()
        .checkJni(false)
        .setting("staging.limit", mebibytes)
        .run(
            () -> {
              var device = new CudaDevice(0);
              for (Element element : Element.values()) {
                for (int bytes : mebibytes == null ? SIZES : List.of(1000, 2 * MIB)) {
                  RoundTrip.ofArray(device, element, RoundTrip.count(element, bytes));
                }
              }
              RoundTrip.ofArray(device, Element.DOUBLE, 5 * MIB + 1);
              copyFromManyThreads(device);
              checkOrdering(device);
            });
  }

  @Test
  void checkedArraysArriveIntactWithoutStaging() throws Exception {
    new ChildJvm()
        .setting("staging.limit", "0")
        .run(() -> RoundTrip.ofArray(new CudaDevice(0), Element.SHORT, 5 * MIB + 1));
  }

  @Test
  @EnabledOnOs(OS.LINUX)
  void aCopyNeedsNoTemporaryOfItsOwnSize() throws Exception {
    new ChildJvm()
        .checkJni(false)
        .setting("staging.limit", "8")
        .run(
            () -> {
              byte[] array = new byte[128 * MIB];
              Arrays.fill(array, (byte) 1);
              try (var buffer = new CudaBuffer(new CudaDevice(0), array.length)) {
                buffer.fillByte((byte) 0, array.length);
                buffer.copyTo(array, 0, 8 * MIB);
                long before = peakResidentKibibytes();
                buffer.copyFrom(array);
                buffer.copyTo(array);
                long growth = peakResidentKibibytes() - before;
                assertTrue(growth < 64 * KIB, "memory use grew by " + growth + " KiB");
              }
            });
  }

  @Test
  void collectionsGoOnWhileCopiesWaitForTheDevice() throws Exception {
    new ChildJvm()
        .checkJni(false)
        .flags("-XX:+UseG1GC", "-Xmx128m")
        .run(
            () -> {
              var device = new CudaDevice(0);
              List<Future<?>> copies = new ArrayList<>();
              try (var buffer = new CudaBuffer(device, 8 * MIB);
                  Gate gate = Gate.on(device)) {
                for (int bytes : new int[] {KIB, 200 * KIB, 8 * MIB}) {
                  copies.add(Threads.start(() -> buffer.copyTo(new byte[bytes])));
                  copies.add(Threads.start(() -> buffer.copyFrom(new byte[bytes])));
                }
                Thread.sleep(200);
                byte[][] garbage = new byte[16][];
                for (int i = 0; i < 5000; i++) {
                  garbage[i % garbage.length] = new byte[100 * KIB];
                }
                gate.open();
                for (Future<?> copy : copies) {
                  copy.get();
                }
              }
            });
  }

  private static long peakResidentKibibytes() throws Exception {
    return Files.readAllLines(Path.of("/proc/self/status")).stream()
        .filter(line -> line.startsWith("VmHWM:"))
        .mapToLong(line -> Long.parseLong(line.replaceAll("\\D", "")))
        .sum();
  }

  private static void copyFromManyThreads(CudaDevice device) throws Exception {
    Element[] elements = Element.values();
    Threads.together(
        elements.length,
        thread -> {
          Element element = elements[thread];
          for (int bytes : new int[] {3 * MIB, 5 * KIB, MIB}) {
            RoundTrip.ofArray(device, element, RoundTrip.count(element, bytes) + thread);
          }
        });
  }

  private static void checkOrdering(CudaDevice device) throws Exception {
    for (int count : new int[] {100, MIB}) {
      try (CudaModule module = Ptx.load(device);
          var stream = new CudaStream(device);
          var buffer = new CudaBuffer(device, 4L * count)) {
        var put = new CudaKernel(module, "put_u32");
        CudaBuffer last = buffer.atOffset(4L * (count - 1));
        int[] expected = new int[count];
        int[] received = new int[count];
        buffer.copyFrom(expected);

        // A download waits for earlier work, in the default stream or a blocking one.
        for (CudaGrid grid : List.of(ONE_THREAD, new CudaGrid(1, 1, stream))) {
          try (Gate gate = grid.stream == null ? Gate.on(device) : Gate.on(stream)) {
            put.launch(grid, last, ++expected[count - 1]);
            gate.openAfter(30);
            buffer.copyTo(received);
            assertArrayEquals(expected, received);
          }
        }

        // An upload lands after earlier work and before later work, and lets go of its source.
        try (Gate gate = Gate.on(device)) {
          put.launch(ONE_THREAD, buffer, -1);
          gate.openAfter(30);
          Arrays.fill(expected, 7);
          int[] source = expected.clone();
          buffer.copyFrom(source);
          put.launch(ONE_THREAD, last, ++expected[count - 1]);
          Arrays.fill(source, -2);
        }
        buffer.copyTo(received);
        assertArrayEquals(expected, received);
      }
    }
  }
}
