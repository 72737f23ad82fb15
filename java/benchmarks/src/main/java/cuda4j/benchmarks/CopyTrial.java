package cuda4j.benchmarks;

import com.ibm.cuda.CudaException;
import org.openjdk.jmh.infra.BenchmarkParams;

/** Sets a route up so that only the measured copy can deliver the data, and checks that it did. */
final class CopyTrial {
  final CopyRoute route;
  private final boolean fromDevice;

  CopyTrial(BenchmarkParams params, String routeName, int kibibytes) throws CudaException {
    route = CopyRoute.named(routeName, kibibytes * (1024 / Float.BYTES));
    fromDevice = params.getBenchmark().endsWith(".fromDevice");
    route.fillHost();
    if (fromDevice) {
      route.toDevice();
      route.clearHost();
    }
  }

  void check() throws CudaException {
    if (!fromDevice) {
      route.clearHost();
      route.fromDevice();
    }
    route.checkHost();
    route.free();
  }
}
