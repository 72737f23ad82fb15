package cuda4j.benchmarks.tracing;

import com.ibm.cuda.profiling.Profile;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Locale;

/** The memory that a million traced launches take. */
public final class Footprint {
  private static final int LAUNCHES = 1_000_000;

  private Footprint() {}

  /** Makes a profile, unless the settings name a trace file. */
  public static void main(String[] args) throws Exception {
    var launches = new Launches();
    String file = System.getProperty("cuda4j.trace");
    // What starting the timer takes does not grow with the trace.
    Profile.of(launches::call);
    long before = residentBytes();
    long most = before;
    Profile.Recording recording = file == null ? Profile.start() : null;
    for (int batch = 0; batch < LAUNCHES / Launches.BATCH; batch++) {
      launches.call();
      most = batch % 20 == 19 ? Math.max(most, residentBytes()) : most;
    }
    // The end of any profile also brings the file up to date.
    Profile profile = (recording == null ? Profile.start() : recording).stop();
    profile = file == null ? profile : Profile.read(Path.of(file));
    long count =
        profile.getStatistics().stream()
            .filter(row -> row.getName().equals("cuLaunchKernel"))
            .findAny()
            .orElseThrow()
            .getCount();
    if (count < LAUNCHES) {
      throw new AssertionError("only " + count + " launches were traced");
    }
    System.out.printf(
        Locale.ROOT,
        "%d launches in a %s: the process grew by %.1f MiB, and %d records were dropped%n%s",
        count,
        file == null ? "profile" : "file",
        (double) (most - before) / (1 << 20),
        profile.getDroppedCount(),
        profile);
  }

  private static long residentBytes() throws IOException {
    String line =
        Files.readAllLines(Path.of("/proc/self/status")).stream()
            .filter(each -> each.startsWith("VmRSS"))
            .findAny()
            .orElseThrow();
    return Long.parseLong(line.replaceAll("\\D", "")) << 10;
  }
}
