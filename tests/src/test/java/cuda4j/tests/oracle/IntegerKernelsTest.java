package cuda4j.tests.oracle;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;

import java.math.BigInteger;
import java.security.MessageDigest;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Random;
import java.util.zip.CRC32;
import org.junit.jupiter.api.Test;

class IntegerKernelsTest extends Kernels {
  @Test
  void sha1() throws Exception {
    byte[] messages = bytes(80 * 52);
    byte[] digests = new byte[80 * 20];
    run("sha1", 2, 40, messages, digests);

    for (int i = 0; i < 80; i++) {
      byte[] message = Arrays.copyOfRange(messages, i * 52, (i + 1) * 52);
      assertArrayEquals(
          MessageDigest.getInstance("SHA-1").digest(message),
          Arrays.copyOfRange(digests, i * 20, (i + 1) * 20));
    }
  }

  @Test
  void crc32() throws Exception {
    byte[] bytes = bytes(200);
    int[] checksums = new int[200];
    run("crc32", 2, 100, bytes, checksums);

    var crc = new CRC32();
    for (int i = 0; i < bytes.length; i++) {
      assertEquals((int) crc.getValue(), checksums[i]);
      crc.update(bytes[i]);
    }
  }

  @Test
  void hashTable() throws Exception {
    long[] keys = random.longs(4096, 1, 700).map(key -> key << 29).toArray();
    long[] slots = new long[1009];
    int[] counts = new int[1009];
    run("countKeys", 16, 256, keys, slots, counts, slots.length);

    var expected = new HashMap<Long, Integer>();
    Arrays.stream(keys).forEach(key -> expected.merge(key, 1, Integer::sum));
    var actual = new HashMap<Long, Integer>();
    for (int i = 0; i < slots.length; i++) {
      if (slots[i] != 0) {
        actual.put(slots[i], counts[i]);
      }
    }
    assertEquals(expected, actual);
  }

  @Test
  void javaRandom() throws Exception {
    double[] values = new double[1000];
    run("javaRandom", 10, 100, 42L, values);
    assertArrayEquals(new Random(42).doubles(1000).toArray(), values);
  }

  @Test
  void philox() throws Exception {
    int[] counters = random.ints(4 * 64).toArray();
    int[] expected = counters.clone();
    for (int i = 0; i < expected.length; i += 4) {
      for (int round = 0; round < 10; round++) {
        long first = 0xd2511f53L * Integer.toUnsignedLong(expected[i]);
        long second = 0xcd9e8d57L * Integer.toUnsignedLong(expected[i + 2]);
        expected[i] = (int) (second >>> 32) ^ expected[i + 1] ^ (7 + round * 0x9e3779b9);
        expected[i + 1] = (int) second;
        expected[i + 2] = (int) (first >>> 32) ^ expected[i + 3] ^ (9 + round * 0xbb67ae85);
        expected[i + 3] = (int) first;
      }
    }
    run("philox", 1, 64, counters, 7, 9);
    assertArrayEquals(expected, counters);
  }

  @Test
  void modularPower() throws Exception {
    BigInteger exponent = BigInteger.valueOf(1_000_003);
    BigInteger modulus = BigInteger.valueOf(Long.MAX_VALUE - 24);
    long[] bases = random.longs(64, 0, Long.MAX_VALUE).toArray();
    long[] expected =
        Arrays.stream(bases)
            .map(base -> BigInteger.valueOf(base).modPow(exponent, modulus).longValue())
            .toArray();
    run("modularPower", 1, 64, bases, exponent.longValue(), modulus.longValue());
    assertArrayEquals(expected, bases);
  }

  @Test
  void carryChain() throws Exception {
    int[] a = random.ints(4 * 64).toArray();
    int[] b = random.ints(4 * 64).toArray();
    int[] sums = a.clone();
    run("multiplyAccumulate", 1, 64, sums, b, 0xfedcba98);

    for (int i = 0; i < 64; i++) {
      BigInteger sum = wide(a, i).add(wide(b, i).multiply(BigInteger.valueOf(0xfedcba98L)));
      assertEquals(sum.mod(BigInteger.ONE.shiftLeft(128)), wide(sums, i));
    }
  }

  @Test
  void life() throws Exception {
    int[] rows = random.ints(32).toArray();
    int[] expected = rows.clone();
    for (int generation = 0; generation < 12; generation++) {
      expected = nextGeneration(expected);
    }
    run("life", 1, 32, rows, 12);
    assertArrayEquals(expected, rows);
  }

  @Test
  void byteLanes() throws Exception {
    byte[] a = bytes(4 * 128);
    byte[] b = bytes(4 * 128);
    byte[] results = new byte[16 * 128];
    run("byteLanes", 1, 128, a, b, results);

    for (int i = 0; i < a.length; i++) {
      int x = a[i] & 0xff;
      int y = b[i] & 0xff;
      int[] expected = {
        Math.min(x + y, 255), Math.abs(x - y), Math.max(a[i], b[i]), x < y ? -1 : 0
      };
      for (int operation = 0; operation < 4; operation++) {
        assertEquals((byte) expected[operation], results[i / 4 * 16 + operation * 4 + i % 4]);
      }
    }
  }

  private static BigInteger wide(int[] words, int index) {
    BigInteger number = BigInteger.ZERO;
    for (int word = 3; word >= 0; word--) {
      number =
          number
              .shiftLeft(32)
              .or(BigInteger.valueOf(Integer.toUnsignedLong(words[4 * index + word])));
    }
    return number;
  }

  private static int[] nextGeneration(int[] rows) {
    int[] next = new int[32];
    for (int y = 0; y < 32; y++) {
      for (int x = 0; x < 32; x++) {
        int self = (rows[y] >>> x) & 1;
        int neighbours = -self;
        for (int cell = 0; cell < 9; cell++) {
          neighbours += (rows[(y + cell / 3 + 31) % 32] >>> ((x + cell % 3 + 31) % 32)) & 1;
        }
        next[y] |= (neighbours == 3 || (neighbours == 2 && self == 1) ? 1 : 0) << x;
      }
    }
    return next;
  }
}
