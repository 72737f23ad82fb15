package cuda4j.tests.oracle;

import static cuda4j.tests.oracle.FloatFormat.BFLOAT;
import static cuda4j.tests.oracle.FloatFormat.HALF;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.ibm.cuda.CudaGrid;
import com.ibm.cuda.Dim3;
import java.util.Arrays;
import org.junit.jupiter.api.Test;

class NumericKernelsTest extends Kernels {
  @Test
  void tiledProduct() throws Exception {
    int rows = 37;
    int inner = 53;
    int columns = 29;
    float[] a = floats(rows * inner);
    float[] b = floats(inner * columns);
    float[] c = new float[rows * columns];
    run(
        "tiledProduct",
        new CudaGrid(new Dim3(2, 3), new Dim3(16, 16)),
        a,
        b,
        c,
        rows,
        inner,
        columns);

    for (int i = 0; i < c.length; i++) {
      float sum = 0;
      for (int k = 0; k < inner; k++) {
        sum = Math.fma(a[i / columns * inner + k], b[k * columns + i % columns], sum);
      }
      assertEquals(sum, c[i]);
    }
  }

  @Test
  void quantisedProduct() throws Exception {
    byte[] matrix = bytes(96 * 80);
    byte[] vector = bytes(80);
    int[] result = new int[96];
    run("quantisedProduct", 2, 48, matrix, vector, 5, result);

    int[] expected = new int[96];
    for (int i = 0; i < matrix.length; i++) {
      expected[i / 80] += matrix[i] * vector[i % 80];
    }
    assertArrayEquals(expected, result);
  }

  @Test
  void sparseProduct() throws Exception {
    int[] starts = ints(201, 12);
    starts[0] = 0;
    Arrays.parallelPrefix(starts, Integer::sum);
    int[] columns = ints(starts[200], 150);
    double[] values = random.doubles(columns.length, -1, 1).toArray();
    double[] vector = random.doubles(150).toArray();
    double[] result = new double[200];
    run("sparseProduct", 4, 50, starts, columns, values, vector, result);

    for (int row = 0; row < result.length; row++) {
      double sum = 0;
      for (int i = starts[row]; i < starts[row + 1]; i++) {
        sum += values[i] * vector[columns[i]];
      }
      assertEquals(sum, result[row]);
    }
  }

  @Test
  void heatStep() throws Exception {
    int n = 13;
    double[] u = random.doubles((long) n * n * n).toArray();
    double[] after = new double[u.length];
    run("heatStep", new CudaGrid(new Dim3(3, 4, 5), new Dim3(5, 4, 3)), u, after, n, 0.1);

    double[] expected = new double[u.length];
    for (int z = 1; z < n - 1; z++) {
      for (int y = 1; y < n - 1; y++) {
        for (int x = 1; x < n - 1; x++) {
          int i = (z * n + y) * n + x;
          double around = u[i - 1] + u[i + 1] + u[i - n] + u[i + n] + u[i - n * n] + u[i + n * n];
          expected[i] = u[i] + 0.1 * (around - 6 * u[i]);
        }
      }
    }
    assertArrayEquals(expected, after);
  }

  @Test
  void convolve() throws Exception {
    float[] taps = {0.0625f, -0.25f, 0.7f, 0.3f, 0.1f};
    float[] signal = floats(500);
    float[] result = new float[500];
    run("convolve", new CudaGrid(4, 128, 132 * Float.BYTES), signal, 500, result);

    for (int i = 0; i < result.length; i++) {
      float sum = 0;
      for (int tap = 0; tap < taps.length; tap++) {
        sum += taps[tap] * signal[Math.min(Math.max(i + tap - 2, 0), 499)];
      }
      assertEquals(sum, result[i]);
    }
  }

  @Test
  void gravity() throws Exception {
    int count = 192;
    float[] bodies = floats(4 * count);
    float[] accelerations = new float[3 * count];
    run("gravity", count / 64, 64, bodies, accelerations);

    float[] expected = new float[3 * count];
    for (int self = 0; self < count; self++) {
      for (int other = 0; other < count; other++) {
        float[] d = new float[3];
        for (int axis = 0; axis < 3; axis++) {
          d[axis] = bodies[4 * other + axis] - bodies[4 * self + axis];
        }
        float square = d[0] * d[0] + d[1] * d[1] + d[2] * d[2] + 0.01f;
        float pull = bodies[4 * other + 3] / (square * (float) Math.sqrt(square));
        for (int axis = 0; axis < 3; axis++) {
          expected[3 * self + axis] += d[axis] * pull;
        }
      }
    }
    assertArrayEquals(expected, accelerations);
  }

  @Test
  void mandelbrot() throws Exception {
    int[] times = new int[30 * 100];
    run("mandelbrot", 30, 100, times);

    for (int i = 0; i < times.length; i++) {
      int row = i / 100;
      double x = 0;
      double y = 0;
      int time = 0;
      for (; time < 200 && x * x + y * y <= 4; time++) {
        double next = x * x - y * y + ((i % 100) * (2.5 / 100) - 2);
        y = 2 * x * y + row * (1.25 / 30);
        x = next;
      }
      assertEquals(time, times[i]);
    }
  }

  @Test
  void fourierMatchesTheDefinition() throws Exception {
    double[] points = random.doubles(512, -1, 1).toArray();
    double[] expected = new double[512];
    for (int k = 0; k < 256; k++) {
      for (int t = 0; t < 256; t++) {
        double angle = -2 * Math.PI * (k * t % 256) / 256;
        expected[2 * k] += points[2 * t] * Math.cos(angle) - points[2 * t + 1] * Math.sin(angle);
        expected[2 * k + 1] +=
            points[2 * t] * Math.sin(angle) + points[2 * t + 1] * Math.cos(angle);
      }
    }
    run("fourier", 1, 128, points);
    assertArrayEquals(expected, points, 1e-12);
  }

  @Test
  void directedRoundingBracketsTheQuotient() throws Exception {
    float[] a = floats(256);
    float[] b = floats(256);
    float[] c = floats(256);
    float[] bounds = new float[512];
    run("intervalQuotient", 2, 128, a, b, c, bounds);

    for (int i = 0; i < a.length; i++) {
      double quotient = (double) a[i] * b[i] / c[i];
      assertTrue(bounds[2 * i] < quotient && quotient < bounds[2 * i + 1]);
      assertEquals(Math.nextUp(bounds[2 * i]), bounds[2 * i + 1]);
    }
  }

  @Test
  void halfAxpy() throws Exception {
    float[] x = floats(512);
    float[] y = floats(512);
    float[] expected = new float[512];
    for (int i = 0; i < x.length; i++) {
      expected[i] = (float) HALF.round(HALF.round(1.7f) * HALF.round(x[i]) + HALF.round(y[i]));
    }
    run("halfAxpy", 2, 128, 1.7f, x, y);
    assertArrayEquals(expected, y);
  }

  @Test
  void bfloatArithmetic() throws Exception {
    float[] x = floats(256);
    float[] y = floats(256);
    float[] expected = new float[256];
    for (int i = 0; i < x.length; i++) {
      expected[i] = (float) BFLOAT.round(BFLOAT.round(BFLOAT.round(x[i]) * BFLOAT.round(y[i])) + 1);
    }
    run("bfloatProductPlusOne", 2, 128, x, y);
    assertArrayEquals(expected, y);
  }
}
