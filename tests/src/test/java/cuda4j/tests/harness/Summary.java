package cuda4j.tests.harness;

import com.ibm.cuda.Cuda;
import com.ibm.cuda.CudaDevice;
import com.ibm.cuda.CudaException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.junit.platform.engine.TestExecutionResult;
import org.junit.platform.engine.support.descriptor.ClassSource;
import org.junit.platform.engine.support.descriptor.MethodSource;
import org.junit.platform.launcher.TestExecutionListener;
import org.junit.platform.launcher.TestIdentifier;
import org.junit.platform.launcher.TestPlan;

/**
 * Writes what Gradle and the bundle print after a run to the file in the property {@code
 * tests.summary}: skipped tests by reason, failures, the device, and last the counts.
 */
public final class Summary implements TestExecutionListener {
  private final Map<String, List<TestIdentifier>> skippedByReason = new TreeMap<>();
  private final List<String> failures = new ArrayList<>();
  private TestPlan plan;
  private int passed;

  @Override
  public void testPlanExecutionStarted(TestPlan started) {
    plan = started;
  }

  @Override
  public synchronized void executionSkipped(TestIdentifier test, String reason) {
    // A parameterized test that never ran is a childless container, and counts as one.
    Stream.concat(Stream.of(test), plan.getDescendants(test).stream())
        .filter(each -> plan.getChildren(each).isEmpty())
        .forEach(skippedByReason.computeIfAbsent(reason, unused -> new ArrayList<>())::add);
  }

  @Override
  public synchronized void executionFinished(TestIdentifier test, TestExecutionResult result) {
    String cause = result.getThrowable().map(Summary::firstLine).orElse("");
    switch (result.getStatus()) {
      case SUCCESSFUL -> passed += test.isTest() ? 1 : 0;
      case ABORTED -> executionSkipped(test, cause);
      case FAILED -> {
        String failure = "FAILED " + className(test) + " > " + name(test) + ": " + cause;
        failures.add(failure);
        // Shown at once too, since a crash or a time limit would lose the summary.
        System.out.println(failure);
      }
    }
  }

  @Override
  public synchronized void testPlanExecutionFinished(TestPlan finished) {
    String file = System.getProperty("tests.summary");
    if (file == null) {
      return;
    }
    var lines = new ArrayList<String>();
    skippedByReason.forEach(
        (reason, tests) -> {
          var classes = new TreeSet<>(tests.stream().map(Summary::className).toList());
          lines.add("Skipped " + tests.size() + " in " + classes + ": " + reason);
        });
    lines.addAll(failures);
    lines.add("Java " + Runtime.version() + ", " + device());
    int skipped = skippedByReason.values().stream().mapToInt(List::size).sum();
    lines.add(passed + " passed, " + failures.size() + " failed, " + skipped + " skipped");
    try {
      Files.write(Path.of(file), lines);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static String device() {
    try {
      var unavailable = Cuda.getUnavailableReason();
      return unavailable.isPresent()
          ? "no device: " + unavailable.get()
          : "device: " + new CudaDevice(0).getName();
    } catch (CudaException e) {
      return "no device: " + e.getMessage();
    }
  }

  private static String className(TestIdentifier test) {
    Object source = test.getSource().orElse(null);
    String name =
        source instanceof MethodSource method
            ? method.getClassName()
            : source instanceof ClassSource type ? type.getClassName() : test.getDisplayName();
    return name.substring(name.lastIndexOf('.') + 1);
  }

  private String name(TestIdentifier test) {
    return plan.getParent(test)
            .filter(parent -> parent.getSource().orElse(null) instanceof MethodSource)
            .map(parent -> name(parent) + " ")
            .orElse("")
        + test.getDisplayName();
  }

  private static String firstLine(Throwable problem) {
    String text = problem.getMessage() == null ? "" : problem.getMessage();
    return text.strip().lines().findFirst().orElse(problem.toString());
  }
}
