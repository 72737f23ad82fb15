package cuda4j.tests.oracle;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;

import java.util.Arrays;
import java.util.Comparator;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class LibraryKernelsTest extends Kernels {
  private static final int BLOCK = 128;

  private final int[] values = ints(2 * BLOCK, 1000);

  @Test
  void tileSumAndScan() throws Exception {
    int[] sums = new int[values.length];
    int[] prefixes = new int[values.length];
    run("tileSumAndScan", 2, BLOCK, values, sums, prefixes);
    for (int i = 0; i < values.length; i++) {
      assertEquals(sum(i / 8 * 8, i / 8 * 8 + 8), sums[i]);
      assertEquals(sum(i / 8 * 8, i + 1), prefixes[i]);
    }
  }

  @Test
  void tileOfTwoWarps() throws Exception {
    int[] maxima = values.clone();
    run("wideTileMax", 2, BLOCK, maxima);
    for (int i = 0; i < values.length; i++) {
      assertEquals(
          Arrays.stream(values, i / 64 * 64, i / 64 * 64 + 64).max().orElseThrow(), maxima[i]);
    }
  }

  @Test
  void labelledPartition() throws Exception {
    int[] labels = ints(values.length, 5);
    int[] sums = values.clone();
    run("sumByLabel", 2, BLOCK, labels, sums);
    for (int i = 0; i < values.length; i++) {
      int label = labels[i];
      IntStream warp = IntStream.range(i / 32 * 32, i / 32 * 32 + 32);
      assertEquals(
          warp.filter(lane -> labels[lane] == label).map(lane -> values[lane]).sum(), sums[i]);
    }
  }

  @Test
  void coalescedThreadsTakeEachTicketOnce() throws Exception {
    int odd = (int) Arrays.stream(values).filter(value -> value % 2 == 1).count();
    run("ticketsForOdd", 2, BLOCK, values, new int[1]);
    assertArrayEquals(
        IntStream.range(0, odd).toArray(),
        Arrays.stream(values).filter(ticket -> ticket >= 0).sorted().toArray());
  }

  @Test
  void cubBlockSum() throws Exception {
    long[] longs = random.longs(101).toArray();
    long[] sum = {0};
    run("cubBlockSum", 1, BLOCK, longs, longs.length, sum);
    assertEquals(Arrays.stream(longs).sum(), sum[0]);
  }

  @Test
  void cubBlockScan() throws Exception {
    int[] items = ints(4 * BLOCK, 1000);
    int[] expected = items.clone();
    Arrays.parallelPrefix(expected, Integer::sum);
    run("cubBlockScan", 1, BLOCK, items);
    assertArrayEquals(expected, items);
  }

  @Test
  void cubRadixSort() throws Exception {
    float[] keys = floats(4 * BLOCK);
    float[] sorted = keys.clone();
    int[] origins = new int[keys.length];
    run("cubRadixSort", 1, BLOCK, sorted, origins);

    Comparator<Integer> byKey = Comparator.comparingDouble(i -> keys[i]);
    assertArrayEquals(
        IntStream.range(0, keys.length).boxed().sorted(byKey).mapToInt(i -> i).toArray(), origins);
    Arrays.sort(keys);
    assertArrayEquals(keys, sorted);
  }

  @Test
  void cubWarpScanAndSegmentedSum() throws Exception {
    int[] heads = new int[BLOCK];
    Arrays.setAll(heads, i -> i % 32 == 0 || random.nextInt(5) == 0 ? 1 : 0);
    int[] prefixes = new int[BLOCK];
    int[] segments = new int[BLOCK];
    run("cubWarpScanAndSegments", 1, BLOCK, values, heads, prefixes, segments);

    int end = BLOCK;
    for (int i = BLOCK - 1; i >= 0; i--) {
      assertEquals(sum(i / 16 * 16, i), prefixes[i]);
      if (heads[i] == 1) {
        assertEquals(sum(i, end), segments[i]);
        end = i;
      }
    }
  }

  private int sum(int from, int to) {
    return Arrays.stream(values, from, to).sum();
  }
}
