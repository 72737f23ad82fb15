package cuda4j.tests.junit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.platform.engine.discovery.DiscoverySelectors.selectClass;

import cuda4j.samples.UsersTests;
import cuda4j.tests.support.ChildJvm;
import java.nio.file.Path;
import java.util.Map;
import java.util.concurrent.ConcurrentSkipListMap;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.platform.engine.TestExecutionResult;
import org.junit.platform.launcher.TestExecutionListener;
import org.junit.platform.launcher.TestIdentifier;
import org.junit.platform.launcher.core.LauncherDiscoveryRequestBuilder;
import org.junit.platform.launcher.core.LauncherFactory;

/** Runs users' tests under the JUnit extension, in JVMs of their own, and reads the outcomes. */
class ExtensionTest {
  private static final String PASSED = "passed";

  @Test
  void unmetNeedsSkipOrFailAndOneFaultIsOneFailure(@TempDir Path empty) throws Exception {
    withNoGpu()
        .setting("toolkit", empty.toString())
        .run(
            () -> {
              Map<String, String> outcomes = run(UsersTests.Needy.class);
              assertThat(outcomes.get("modest")).isEqualTo(PASSED);
              assertThat(outcomes.get("gpu")).startsWith("skipped: needs a GPU").contains("tensor");
              assertThat(outcomes.get("compiling")).startsWith("skipped: NVRTC");
              assertThat(outcomes.get("greedy"))
                  .startsWith("skipped: needs ECC_ENABLED")
                  .contains("capability 9.0, not 7.5", "CUDA 99.1, not", "3 devices, not 1");

              System.setProperty("cuda4j.junit.strict", "true");
              outcomes = run(UsersTests.Needy.class);
              assertThat(outcomes.remove("modest")).isEqualTo(PASSED);
              assertThat(outcomes.values())
                  .hasSize(3)
                  .allMatch(outcome -> outcome.startsWith("failed: cuda4j.junit.strict=true"));

              outcomes = run(UsersTests.Faulty.class);
              assertThat(outcomes).containsOnlyKeys("before", "culprit", "innocent");
              assertThat(outcomes.get("before")).isEqualTo(PASSED);
              assertThat(outcomes.get("culprit")).startsWith("failed: ").contains("kernel stray");
              assertThat(outcomes.get("innocent"))
                  .isEqualTo("skipped: the device was lost in Faulty.culprit");
            });
  }

  @Test
  void aMissingDeviceFailsOnlyWhereAGpuIsDemanded() throws Exception {
    withNoGpu()
        .setting("driver", "gpu")
        .run(
            () -> {
              assertThat(run(UsersTests.Needy.class).get("UsersTests$Needy"))
                  .startsWith("failed: cuda4j.driver=gpu forbids skipping: no device");
              System.setProperty("cuda4j.driver", "absent.so");
              assertThat(run(UsersTests.Needy.class).get("UsersTests$Needy"))
                  .startsWith("skipped: no device");
            });
  }

  @Test
  void aLeakFailsOnlyTheTestThatMadeIt() throws Exception {
    var result =
        withNoGpu()
            .run(
                () -> {
                  Map<String, String> outcomes = run(UsersTests.Leaky.class);
                  assertThat(outcomes.get("tidy")).isEqualTo(PASSED);
                  assertThat(outcomes.get("excused")).isEqualTo(PASSED);
                  assertThat(outcomes.get("untidy"))
                      .startsWith("failed: Leaky.untidy left 1 open")
                      .contains("buffer of 100 bytes", "UsersTests.java:");
                  assertThat(outcomes.get("UsersTests$Leaky"))
                      .startsWith("failed: Leaky left 1 open")
                      .contains("300 bytes");

                  String execution = "junit.jupiter.execution.";
                  outcomes =
                      run(
                          UsersTests.Parallel.class,
                          execution + "parallel.enabled",
                          "true",
                          execution + "parallel.config.strategy",
                          "fixed",
                          execution + "parallel.config.fixed.parallelism",
                          "4",
                          execution + "timeout.mode",
                          "disabled");
                  assertThat(outcomes)
                      .containsOnlyKeys("tidy", "untidy")
                      .containsEntry("tidy", PASSED);
                  assertThat(outcomes.get("untidy")).contains("100 bytes");

                  System.setProperty("cuda4j.junit.leaks.warn", "true");
                  assertThat(run(UsersTests.Leaky.class).values())
                      .containsExactly(PASSED, PASSED, PASSED);
                });
    assertThat(result.out()).contains("cuda4j: Leaky.untidy left 1 open");
  }

  @Test
  void jvmsThatRunTogetherTakeDifferentDevices(@TempDir Path temporary) throws Exception {
    withNoGpu()
        .setting("cpu.devices", "2")
        .property("java.io.tmpdir", temporary.toString())
        .run(
            () -> {
              assertSeatedAt(0);
              var fork =
                  new ChildJvm().property("java.io.tmpdir", System.getProperty("java.io.tmpdir"));
              fork.run(() -> assertSeatedAt(1));
              // That one has ended, so its device is free again.
              fork.run(() -> assertSeatedAt(1));
            });
  }

  private static void assertSeatedAt(int device) {
    System.setProperty("expectedDevice", String.valueOf(device));
    assertThat(run(UsersTests.Seated.class)).isEqualTo(Map.of("seat", PASSED));
  }

  /** The extension has to choose the driver. */
  private static ChildJvm withNoGpu() {
    return new ChildJvm()
        .setting("driver", null)
        .setting("junit.strict", null)
        .setting("junit.leaks.warn", null)
        .setting("cpu.capability", null)
        .setting("cpu.devices", null)
        .variable("CUDA_VISIBLE_DEVICES", "");
  }

  /** Gives the outcome of each test by its name, and of each class that did not simply pass. */
  private static Map<String, String> run(Class<?> tests, String... configuration) {
    Map<String, String> outcomes = new ConcurrentSkipListMap<>();
    var listener =
        new TestExecutionListener() {
          @Override
          public void executionSkipped(TestIdentifier test, String reason) {
            note(test, "skipped: " + reason);
          }

          @Override
          public void executionFinished(TestIdentifier test, TestExecutionResult result) {
            if (test.isTest() || result.getThrowable().isPresent()) {
              note(
                  test, result.getThrowable().map(e -> "failed: " + e.getMessage()).orElse(PASSED));
            }
          }

          private void note(TestIdentifier test, String outcome) {
            outcomes.put(test.getDisplayName().split("\\(", -1)[0], outcome);
          }
        };
    var request = LauncherDiscoveryRequestBuilder.request().selectors(selectClass(tests));
    for (int i = 0; i < configuration.length; i += 2) {
      request.configurationParameter(configuration[i], configuration[i + 1]);
    }
    LauncherFactory.create().execute(request.build(), listener);
    return outcomes;
  }
}
