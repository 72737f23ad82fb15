package cuda4j.examples;

import com.ibm.cuda.CudaBuffer;
import com.ibm.cuda.CudaDevice;
import com.ibm.cuda.CudaGraph;
import com.ibm.cuda.CudaKernel;
import com.ibm.cuda.CudaStream;
import com.ibm.cuda.compiler.CudaCompiler;
import com.ibm.cuda.compiler.CudaSource;
import java.util.Arrays;

/**
 * Finds the steady temperature of a plate with one hot edge. A sweep is far quicker than launching
 * it, so a hundred of them and a test for convergence are captured once, and replayed as a graph.
 */
public final class Solver {
  private static final int SIDE = 33;
  private static final int POINTS = SIDE * SIDE;
  private static final int SWEEPS_PER_LAUNCH = 100;
  private static final float TOLERANCE = 1e-4f;

  private Solver() {}

  /** Solves the plate, and checks the result against plain Java. */
  public static void main(String[] args) throws Exception {
    var plate = new float[POINTS];
    Arrays.fill(plate, 0, SIDE, 100);
    var solution = new float[POINTS];
    int sweeps = 0;

    var device = new CudaDevice(0);
    try (var module = CudaCompiler.load(device, CudaSource.ofResource(Solver.class, "jacobi.cu"));
        var even = new CudaBuffer(device, (long) POINTS * Float.BYTES);
        var odd = new CudaBuffer(device, even.getLength());
        var change = new CudaBuffer(device, Float.BYTES);
        var changeOnHost = CudaBuffer.pinned(device, Float.BYTES);
        var stream = new CudaStream(device)) {
      even.copyFrom(plate);
      odd.copyFrom(plate);
      var sweep = new CudaKernel(module, "sweep");
      var greatestChange = new CudaKernel(module, "greatestChange");

      CudaGraph.Work batch =
          captured -> {
            var grid = sweep.gridFor(POINTS).withStream(captured);
            for (int i = 0; i < SWEEPS_PER_LAUNCH; i += 2) {
              sweep.launch(grid, even, odd, SIDE);
              sweep.launch(grid, odd, even, SIDE);
            }
            captured.fillFloat(change, 0);
            greatestChange.launch(grid, even, odd, POINTS, change);
            captured.copy(change, changeOnHost);
          };

      try (var graph = CudaGraph.capture(device, batch)) {
        var latestChange = changeOnHost.asByteBuffer();
        do {
          graph.launch(stream);
          stream.synchronize();
          sweeps += SWEEPS_PER_LAUNCH;
        } while (latestChange.getFloat(0) > TOLERANCE);
      }
      even.copyTo(solution);
    }

    if (!Arrays.equals(solution, sweepInJava(plate, sweeps))) {
      throw new AssertionError("the device and plain Java disagree");
    }
    System.out.printf(
        "%s converged in %d sweeps, as plain Java does: the centre is at %.0f degrees%n",
        device.getName(), sweeps, solution[POINTS / 2]);
  }

  private static float[] sweepInJava(float[] plate, int sweeps) {
    for (int sweep = 0; sweep < sweeps; sweep++) {
      float[] next = plate.clone();
      for (int y = 1; y < SIDE - 1; y++) {
        for (int i = y * SIDE + 1; i < (y + 1) * SIDE - 1; i++) {
          next[i] = 0.25f * (plate[i - 1] + plate[i + 1] + plate[i - SIDE] + plate[i + SIDE]);
        }
      }
      plate = next;
    }
    return plate;
  }
}
