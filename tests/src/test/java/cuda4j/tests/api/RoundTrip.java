package cuda4j.tests.api;

import static org.junit.jupiter.api.Assertions.assertEquals;

import com.ibm.cuda.CudaBuffer;
import com.ibm.cuda.CudaDevice;
import java.nio.Buffer;
import java.util.Arrays;
import java.util.SplittableRandom;

/** Sends random bits to an odd device address and back, and checks the bytes on either side too. */
final class RoundTrip {
  static final int KIB = 1 << 10;
  static final int MIB = 1 << 20;

  /** Untouched elements before and after the copied ones, on the host. */
  private static final int MARGIN = 3;

  /** Untouched bytes before and after the copied ones, on the device. */
  private static final int GUARD = 5;

  private static final byte UNTOUCHED = 0x5a;

  private RoundTrip() {}

  static byte[] random(int length, long seed) {
    byte[] bytes = new byte[length];
    new SplittableRandom(seed).nextBytes(bytes);
    return bytes;
  }

  /** An odd number of elements that take about this many bytes, or none. */
  static int count(Element element, int bytes) {
    return bytes == 0 ? 0 : (bytes / element.size) | 1;
  }

  static void ofArray(CudaDevice device, Element element, int count) throws Exception {
    byte[] sent = random((count + 2 * MARGIN) * element.size, count);
    try (CudaBuffer buffer = guarded(device, element, count)) {
      CudaBuffer inside = buffer.atOffset(GUARD);
      element.copyRange("copyFrom", inside, element.decode(sent), MARGIN, MARGIN + count);
      assertArrived(element, sent, buffer);

      Object received = element.newArray(count + 2 * MARGIN);
      element.copyRange("copyTo", inside, received, MARGIN, MARGIN + count);
      assertReturned(element, sent, received);
    }
  }

  static void ofNio(CudaDevice device, Element element, HostBuffer kind, int count)
      throws Exception {
    byte[] sent = random((count + 2 * MARGIN) * element.size, count);
    Buffer host = kind.allocate(element, count + 2 * MARGIN);
    element.put(host, element.decode(sent));
    try (CudaBuffer buffer = guarded(device, element, count)) {
      CudaBuffer inside = buffer.atOffset(GUARD);
      for (Buffer source : new Buffer[] {element.readOnly(host), host}) {
        buffer.fillByte(UNTOUCHED, buffer.getLength());
        copyMiddle("copyFrom", element, inside, source);
        assertArrived(element, sent, buffer);
      }
      assertSameBytes(sent, element.encode(element.values(host)));

      element.put(host.clear(), element.newArray(host.capacity()));
      copyMiddle("copyTo", element, inside, host);
      assertReturned(element, sent, element.values(host));
    }
  }

  static void assertSameBytes(byte[] expected, byte[] actual) {
    assertEquals(-1, Arrays.mismatch(expected, actual), "first wrong byte of " + expected.length);
  }

  private static CudaBuffer guarded(CudaDevice device, Element element, int count)
      throws Exception {
    var buffer = new CudaBuffer(device, (long) count * element.size + 2 * GUARD);
    buffer.fillByte(UNTOUCHED, buffer.getLength());
    return buffer;
  }

  private static void copyMiddle(String method, Element element, CudaBuffer buffer, Buffer host)
      throws Exception {
    int limit = host.capacity() - MARGIN;
    element.copyNio(method, buffer, host.limit(limit).position(MARGIN));
    assertEquals(limit, host.position());
    assertEquals(limit, host.limit());
  }

  private static void assertArrived(Element element, byte[] sent, CudaBuffer buffer)
      throws Exception {
    byte[] expected = new byte[(int) buffer.getLength()];
    Arrays.fill(expected, UNTOUCHED);
    System.arraycopy(sent, MARGIN * element.size, expected, GUARD, expected.length - 2 * GUARD);
    assertSameBytes(expected, OnDevice.contents(buffer));
  }

  private static void assertReturned(Element element, byte[] sent, Object received)
      throws Exception {
    int margin = MARGIN * element.size;
    Arrays.fill(sent, 0, margin, (byte) 0);
    Arrays.fill(sent, sent.length - margin, sent.length, (byte) 0);
    assertSameBytes(sent, element.encode(received));
  }
}
