package cuda4j.tests.oracle;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;

import com.ibm.cuda.CudaGrid;
import com.ibm.cuda.Dim3;
import java.util.Arrays;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class CollectiveKernelsTest extends Kernels {
  private static final int BLOCK = 256;

  @Test
  void treeSum() throws Exception {
    float[] values = floats(1000);
    float[] sums = new float[4];
    run("treeSum", new CudaGrid(4, BLOCK, BLOCK * Float.BYTES), values, values.length, sums);

    for (int block = 0; block < sums.length; block++) {
      float[] partial = Arrays.copyOfRange(values, block * BLOCK, (block + 1) * BLOCK);
      for (int stride = BLOCK / 2; stride > 0; stride /= 2) {
        for (int i = 0; i < stride; i++) {
          partial[i] += partial[i + stride];
        }
      }
      assertEquals(partial[0], sums[block]);
    }
  }

  @Test
  void shuffleSum() throws Exception {
    int[] values = random.ints(50_001).toArray();
    long[] total = {0};
    run("shuffleSum", 7, BLOCK, values, values.length, total);
    assertEquals(Arrays.stream(values).asLongStream().sum(), total[0]);
  }

  @Test
  void lastBlockMaxResetsItsCounter() throws Exception {
    for (int round = 0; round < 2; round++) {
      int[] values = random.ints(40 * BLOCK).toArray();
      int[] result = {Integer.MIN_VALUE};
      run("lastBlockMax", 40, BLOCK, values, new int[40], result);
      assertEquals(Arrays.stream(values).max().orElseThrow(), result[0]);
    }
  }

  @Test
  void workEfficientScan() throws Exception {
    int[] values = ints(3 * 2 * BLOCK, 1000);
    int[] expected = new int[values.length];
    Arrays.setAll(expected, i -> i % (2 * BLOCK) == 0 ? 0 : expected[i - 1] + values[i - 1]);
    run("workEfficientScan", 3, BLOCK, values);
    assertArrayEquals(expected, values);
  }

  @Test
  void chainedScan() throws Exception {
    int[] values = ints(300 * BLOCK, 100);
    int[] expected = values.clone();
    Arrays.parallelPrefix(expected, Integer::sum);
    run("chainedScan", 300, BLOCK, values, new int[1], new int[300]);
    assertArrayEquals(expected, values);
  }

  @Test
  void compaction() throws Exception {
    int[] values = random.ints(3000).toArray();
    int[] kept = new int[values.length];
    int[] count = {0};
    run("keepMultiplesOfThree", 12, BLOCK, values, values.length, kept, count);
    assertArrayEquals(
        Arrays.stream(values).filter(value -> value % 3 == 0).sorted().toArray(),
        Arrays.stream(kept).limit(count[0]).sorted().toArray());
  }

  @Test
  void byteHistogram() throws Exception {
    byte[] bytes = bytes(40_000);
    int[] bins = new int[256];
    run("byteHistogram", 5, BLOCK, bytes, bytes.length / 4, bins);
    assertArrayEquals(
        histogram(IntStream.range(0, bytes.length).map(i -> bytes[i] & 0xff), 256), bins);
  }

  @Test
  void matchHistogram() throws Exception {
    int[] keys = ints(8 * BLOCK, 13);
    int[] bins = new int[13];
    run("matchHistogram", 8, BLOCK, keys, bins);
    assertArrayEquals(histogram(Arrays.stream(keys), 13), bins);
  }

  @Test
  void bitonicSort() throws Exception {
    float[] values = floats(2 * BLOCK);
    float[] expected = values.clone();
    Arrays.sort(expected, 0, BLOCK);
    Arrays.sort(expected, BLOCK, 2 * BLOCK);
    run("bitonicSort", 2, BLOCK, values);
    assertArrayEquals(expected, values);
  }

  @Test
  void radixSort() throws Exception {
    int[] values = ints(BLOCK, 1 << 16);
    short[] keys = new short[BLOCK];
    for (int i = 0; i < BLOCK; i++) {
      keys[i] = (short) values[i];
    }
    run("radixSort", 1, BLOCK, keys);
    Arrays.sort(values);
    assertArrayEquals(values, IntStream.range(0, BLOCK).map(i -> keys[i] & 0xffff).toArray());
  }

  @Test
  void mergeByRank() throws Exception {
    long[] a = random.longs(700, -400, 400).map(value -> value << 33).sorted().toArray();
    long[] b = random.longs(700, -400, 400).map(value -> value << 33).sorted().toArray();
    long[] merged = new long[1400];
    run("mergeByRank", new CudaGrid(new Dim3(3, 2), new Dim3(BLOCK)), a, b, 700, merged);
    assertArrayEquals(
        LongStream.concat(Arrays.stream(a), Arrays.stream(b)).sorted().toArray(), merged);
  }

  private static int[] histogram(IntStream keys, int size) {
    int[] bins = new int[size];
    keys.forEach(key -> bins[key]++);
    return bins;
  }
}
