package cuda4j.tests.api;

import static cuda4j.tests.api.RoundTrip.MIB;
import static cuda4j.tests.support.CudaAssertions.assertClosed;
import static cuda4j.tests.support.CudaAssertions.assertCode;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.ibm.cuda.Cuda;
import com.ibm.cuda.CudaBuffer;
import com.ibm.cuda.CudaDevice;
import com.ibm.cuda.CudaError;
import com.ibm.cuda.CudaException;
import com.ibm.cuda.junit.NeedsGpu;
import cuda4j.tests.support.ChildJvm;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.IntBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.function.Executable;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Device memory and pinned host memory: allocation, views, fills and lifetimes. */
class BufferTest extends OnDevice {
  static void assertOutOfBounds(long culprit, Executable call) {
    assertEquals(
        Long.toString(culprit), assertThrows(IndexOutOfBoundsException.class, call).getMessage());
  }

  @Test
  void theCauseExplainsWhatIsOutOfBounds() throws Exception {
    try (var sizedInElements = new CudaBuffer(device, 10)) {
      var tooMany =
          assertThrows(
              IndexOutOfBoundsException.class, () -> sizedInElements.copyFrom(new float[10]));
      assertEquals(
          "10 elements of 4 bytes do not fit in a buffer of 10 bytes",
          tooMany.getCause().getMessage());
      var tooFar =
          assertThrows(IndexOutOfBoundsException.class, () -> sizedInElements.slice(2, 11));
      assertEquals(
          "the range from 2 to 11 is not within a length of 10", tooFar.getCause().getMessage());
    }
  }

  @Test
  void closingIsRepeatableAndKeepsTheLength() throws Exception {
    out.close();
    out.close();
    assertEquals(64, out.getLength());
    assertClosed(() -> contents(out));
  }

  @Test
  void anEmptyBufferIsOpenAndAKernelSeesNull() throws Exception {
    CudaBuffer empty = own(new CudaBuffer(device, 0));
    assertEquals(0, empty.getLength());
    empty.copyFrom(new int[0]);
    empty.copyTo(IntBuffer.allocate(0));
    empty.copyFrom(out, 8, 8);
    out.copyFrom(empty, 0, 0);
    empty.fillInt(1, 0);
    out.fillInt(-1, 2);
    kernel("put_u64").launch(ONE_THREAD, out, empty);
    assertEquals(0, longs(out, 1)[0]);
    empty.close();
    assertClosed(() -> empty.copyFrom(new int[0]));
  }

  @Test
  void tooLargeARequestGivesTheNumbersAndLeavesTheDeviceUsable() throws Exception {
    long bytes = 1L << 42;
    CudaException thrown =
        assertCode(CudaError.MemoryAllocation, () -> new CudaBuffer(device, bytes), bytes, "free");
    assertEquals(2, thrown.getDriverCode());
    assertFalse(thrown.isFatal());
    assertCode(CudaError.MemoryAllocation, () -> new CudaBuffer(device, -1));
    assertEquals(0, firstInt(zeroed(4)));
  }

  @Test
  @NeedsGpu("fills the whole device")
  void memoryThatIsNeverClosedRunsOutAndComesBack() throws Exception {
    long bytes = device.getTotalMemory() / 8;
    List<CudaBuffer> hoard = new ArrayList<>();
    Executable fillDevice =
        () -> {
          while (hoard.size() <= 8) {
            hoard.add(own(new CudaBuffer(device, bytes)));
          }
        };
    assertCode(CudaError.MemoryAllocation, fillDevice, bytes, "free");
    hoard.get(0).close();
    assertEquals(bytes, own(new CudaBuffer(device, bytes)).getLength());
  }

  @Test
  void viewsShareMemoryAtTheirOffsets() throws Exception {
    CudaBuffer view = out.slice(8, 40);
    assertEquals(32, view.getLength());
    assertEquals(28, view.atOffset(4).getLength());
    assertEquals(0, out.atOffset(64).getLength());
    view.atOffset(4).slice(4, 12).copyFrom(new int[] {5, 6});
    assertArrayEquals(new int[] {0, 0, 0, 0, 5, 6, 0}, ints(out, 7));
    assertOutOfBounds(9, () -> view.copyFrom(new int[9]));

    kernel("put_u64").launch(ONE_THREAD, out, out);
    kernel("put_u64").launch(ONE_THREAD, view, view.atOffset(3));
    long[] addresses = longs(out, 2);
    assertEquals(11, addresses[1] - addresses[0]);
  }

  @Test
  void slicingChecksTheRangeBeforeTheClosedState() throws Exception {
    out.close();
    assertSame(out, out.slice(0, 64));
    assertSame(out, out.atOffset(0));
    assertEquals(
        "fromIndex(3) > toIndex(2)",
        assertThrows(IllegalArgumentException.class, () -> out.slice(3, 2)).getMessage());
    assertThrows(IllegalArgumentException.class, () -> out.atOffset(65));
    assertOutOfBounds(-1, () -> out.slice(-1, 65));
    assertOutOfBounds(Long.MAX_VALUE, () -> out.slice(0, Long.MAX_VALUE));
    assertClosed(() -> out.slice(0, 8));
  }

  @Test
  void closingAViewClosesItAloneAndClosingTheOwnerClosesAll() throws Exception {
    CudaBuffer view = out.atOffset(4);
    CudaBuffer inner = view.atOffset(4);
    view.close();
    assertClosed(() -> view.fillInt(1, 1));
    inner.fillInt(9, 1);
    assertArrayEquals(new int[] {0, 0, 9, 0}, ints(out, 4));
    out.close();
    assertClosed(() -> inner.fillInt(1, 1));
    assertClosed(() -> inner.atOffset(4));
  }

  @Test
  void fillsCountElementsAndKeepRawBits() throws Exception {
    out.fillByte((byte) 0x81, 3);
    out.atOffset(4).fillChar('\u8002', 3);
    out.atOffset(12).fillShort((short) -3, 1);
    out.atOffset(16).fillInt(0x8102_0304, 2);
    out.atOffset(24).fillFloat(Float.intBitsToFloat(0xffc1_2345), 1);
    out.atOffset(28).fillInt(1, 0);
    assertArrayEquals(
        new int[] {
          0x81_8181, 0x8002_8002, 0x8002, 0xfffd, 0x8102_0304, 0x8102_0304, 0xffc1_2345, 0
        },
        ints(out, 8));
  }

  @Test
  void fillsCheckFitThenClosedThenAlignment() throws Exception {
    CudaBuffer odd = out.atOffset(1);
    assertCode(CudaError.InvalidValue, () -> odd.fillInt(1, 1));
    assertCode(CudaError.InvalidValue, () -> odd.fillShort((short) 1, 1));
    out.close();
    assertOutOfBounds(64, () -> odd.fillByte((byte) 1, 64));
    assertOutOfBounds(32, () -> odd.fillChar('a', 32));
    assertOutOfBounds(-1, () -> odd.fillShort((short) 1, -1));
    assertOutOfBounds(16, () -> odd.fillFloat(1, 16));
    assertOutOfBounds(1L << 62, () -> odd.fillInt(1, 1L << 62));
    assertClosed(() -> odd.fillInt(1, 15));
  }

  @Test
  void deviceCopiesTakeByteOffsetsIntoTheSource() throws Exception {
    CudaBuffer source = zeroed(100);
    byte[] bytes = RoundTrip.random(100, 2);
    source.copyFrom(bytes);
    out.atOffset(1).copyFrom(source, 70, 99);
    byte[] expected = new byte[64];
    System.arraycopy(bytes, 70, expected, 1, 29);
    assertArrayEquals(expected, contents(out));

    assertThrows(NullPointerException.class, () -> out.copyFrom((CudaBuffer) null, 0, 0));
    assertThrows(IllegalArgumentException.class, () -> out.copyFrom(source, 3, 2));
    assertOutOfBounds(-1, () -> out.copyFrom(source, -1, 2));
    assertOutOfBounds(101, () -> out.copyFrom(source, 99, 101));
    assertOutOfBounds(65, () -> out.copyFrom(source, 1, 66));
    source.close();
    assertClosed(() -> out.copyFrom(source, 0, 4));
    assertClosed(() -> source.copyFrom(out, 0, 4));
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 1, 4099})
  void pinnedBuffersAreDirectAndLittleEndian(int bytes) throws Exception {
    ByteBuffer pinned = Cuda.allocatePinnedHostBuffer(bytes);
    assertTrue(pinned.isDirect());
    assertEquals(ByteOrder.LITTLE_ENDIAN, pinned.order());
    assertEquals(bytes, pinned.capacity());
    assertEquals(bytes, pinned.remaining());
  }

  @ParameterizedTest
  @ValueSource(longs = {-1, 1L << 31})
  void pinnedBuffersMustFitAByteBuffer(long bytes) {
    Executable allocate = () -> Cuda.allocatePinnedHostBuffer(bytes);
    assertEquals(
        Long.toString(bytes), assertThrows(IllegalArgumentException.class, allocate).getMessage());
  }

  @Test
  void aViewKeepsPinnedMemoryAlive() throws Exception {
    IntBuffer view = Cuda.allocatePinnedHostBuffer(MIB).slice(8, 8).asIntBuffer().put(0, 42);
    for (int i = 0; i < 2; i++) {
      System.gc();
      Thread.sleep(20);
      Cuda.allocatePinnedHostBuffer(MIB).put(new byte[MIB]);
    }
    out.copyFrom(view);
    assertEquals(42, firstInt(out));
  }

  @Test
  @NeedsGpu("uses 12 GB of memory")
  void byteCountsAndOffsetsAre64Bit() throws Exception {
    new ChildJvm()
        .checkJni(false)
        .flags("-Xmx4g")
        .run(
            () -> {
              float[] values = new float[600_000_000];
              for (int i = 0; i < values.length; i++) {
                values[i] = (float) (i % 9_999_991);
              }
              long offset = (1L << 32) + 4;
              long bytes = 4L * values.length;
              try (var buffer = new CudaBuffer(new CudaDevice(0), offset + bytes)) {
                buffer.fillByte((byte) 1, offset + bytes);
                buffer.atOffset(offset).copyFrom(values);
                assertEquals(0x0101_0101, firstInt(buffer.atOffset(4)));
                assertEquals(0x0101_0101, firstInt(buffer.atOffset(offset - 4)));
                buffer.copyFrom(buffer, offset, offset + bytes);
                Arrays.fill(values, -1);
                buffer.copyTo(values);
                for (int i = 0; i < values.length; i++) {
                  assertEquals((float) (i % 9_999_991), values[i]);
                }

                // A ByteBuffer stops short of 2 GiB, so pinning 2.4 GB takes two.
                int half = (int) (bytes / 2);
                ByteBuffer low = Cuda.allocatePinnedHostBuffer(half);
                ByteBuffer high = Cuda.allocatePinnedHostBuffer(half);
                buffer.atOffset(offset).copyTo(low);
                buffer.atOffset(offset + half).copyTo(high);
                assertEquals(values[half / 4 - 1], low.getFloat(half - 4));
                assertEquals(values[values.length - 1], high.getFloat(half - 4));
              }
            });
  }
}
