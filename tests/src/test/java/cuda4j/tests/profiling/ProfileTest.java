package cuda4j.tests.profiling;

import static cuda4j.tests.profiling.Traces.AWKWARD_NAME;
import static cuda4j.tests.profiling.Traces.calls;
import static cuda4j.tests.profiling.Traces.end;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;
import static org.junit.jupiter.api.Assertions.assertThrows;

import com.ibm.cuda.CudaBuffer;
import com.ibm.cuda.CudaDevice;
import com.ibm.cuda.CudaEvent;
import com.ibm.cuda.CudaException;
import com.ibm.cuda.CudaGraph;
import com.ibm.cuda.CudaGrid;
import com.ibm.cuda.CudaKernel;
import com.ibm.cuda.CudaMemoryPool;
import com.ibm.cuda.Dim3;
import com.ibm.cuda.profiling.CudaRange;
import com.ibm.cuda.profiling.Profile;
import com.ibm.cuda.profiling.Statistic;
import com.ibm.cuda.profiling.TraceRecord;
import com.ibm.cuda.profiling.TraceRecord.Call;
import com.ibm.cuda.profiling.TraceRecord.Kind;
import com.ibm.cuda.profiling.TraceRecord.Task;
import cuda4j.tests.support.Adder;
import cuda4j.tests.support.Gate;
import cuda4j.tests.support.OnStreams;
import cuda4j.tests.support.Threads;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledForJreRange;
import org.junit.jupiter.api.condition.JRE;
import org.junit.jupiter.api.io.TempDir;

final class ProfileTest extends OnStreams {
  /** How far a device's clock may be from the host's. */
  private static final long SKEW_NANOS = 50_000;

  @Test
  void aCallHasItsParametersResultsAndThread() throws Exception {
    long[] address = {0};
    Profile profile =
        Profile.of(
            () -> {
              address[0] = own(new CudaBuffer(device, 12345)).getAddress();
              own(new CudaMemoryPool(device));
              device.getAttribute(CudaDevice.ATTRIBUTE_WARP_SIZE);
            });

    Call allocation = calls(profile, "cuMemAlloc").get(0);
    assertThat(allocation)
        .hasToString("cuMemAlloc(address=0x%x, bytes=12345) = CUDA_SUCCESS", address[0]);
    assertThat(allocation.getThreadName()).isEqualTo(Thread.currentThread().getName());
    assertThat(allocation.getDurationNanos()).isPositive();
    assertThat(calls(profile, "cuDeviceGetAttribute"))
        .extracting(Call::getParameters)
        .contains(Map.of("value", 32L, "attribute", "CU_DEVICE_ATTRIBUTE_WARP_SIZE", "device", 0L));
    assertThat(calls(profile, "cuMemPoolCreate").get(0).toString())
        .contains("location={type=CU_MEM_LOCATION_TYPE_DEVICE, id=0}");
    assertThat(calls(profile, "cuCtxSetCurrent")).isEmpty();
  }

  @Test
  void aFailedCallHasItsStatusAndKeepsItsMessage() throws Exception {
    var tooLarge = new CudaGrid(1, 4096);
    String message =
        assertThrows(CudaException.class, () -> adder.kernel().launch(tooLarge, out, out, 1))
            .getMessage();
    Profile profile =
        Profile.of(
            () -> {
              assertThrows(CudaException.class, () -> new CudaBuffer(device, 1L << 42));
              assertThat(
                      assertThrows(
                          CudaException.class, () -> adder.kernel().launch(tooLarge, out, out, 1)))
                  .hasMessage(message);
            });
    assertThat(calls(profile, "cuMemAlloc").get(0))
        .hasToString("cuMemAlloc(bytes=%d) = CUDA_ERROR_OUT_OF_MEMORY", 1L << 42);
    assertThat(profile.tasks()).isEmpty();
    assertThat(profile.getDroppedCount()).isZero();
  }

  @Test
  void tasksStandInOrderAfterTheirCalls() throws Exception {
    var spin = new CudaKernel(own(Traces.loadSpin(device)), Traces.SPIN);
    var host = own(CudaBuffer.pinned(device, 1 << 20));
    var first = own(new CudaBuffer(device, 1 << 20));
    var second = own(new CudaBuffer(device, 1 << 20));
    Profile profile =
        Profile.of(
            () -> {
              stream.copy(host, first);
              spin.launch(
                  new CudaGrid(new Dim3(3, 2, 1), new Dim3(8, 4, 2), 128, stream), out, 1000);
              stream.fillInt(second, 7);
              stream.copy(first, second);
              stream.copy(second.slice(0, 4096), host);
              stream.synchronize();
            });

    List<Task> tasks = profile.tasks().toList();
    assertThat(tasks)
        .extracting(task -> task.getKind() + " " + task.getName() + " " + task.getBytes())
        .containsExactly(
            "COPY copy to device 1048576",
            "KERNEL ns::spin 0",
            "FILL fill 1048576",
            "COPY copy on device 1048576",
            "COPY copy to host 4096");
    assertThat(tasks.get(1).getGrid().orElseThrow())
        .extracting("x", "y", "z")
        .containsExactly(3, 2, 1);
    assertThat(tasks.get(1).getBlock().orElseThrow())
        .extracting("x", "y", "z")
        .containsExactly(8, 4, 2);
    assertThat(tasks.get(1).getOccupancy().orElseThrow()).isStrictlyBetween(0.0, 1.0);

    Map<Long, Call> calls = profile.calls().collect(Collectors.toMap(Call::getId, call -> call));
    long waited = end(calls(profile, "cuStreamSynchronize").get(0));
    long earlyNanos = profile.toString().contains("timed by events") ? 0 : SKEW_NANOS;
    long previousEnd = 0;
    for (Task task : tasks) {
      Call call = calls.get(task.getCallId().orElseThrow());
      assertThat(task.getStream()).hasValue(stream.getNativeHandle());
      assertThat(task.getStartNanos()).isGreaterThan(call.getStartNanos() - earlyNanos);
      assertThat(task.getStartNanos()).isGreaterThanOrEqualTo(previousEnd);
      assertThat(end(task)).isLessThan(waited + SKEW_NANOS);
      previousEnd = end(task);
    }
    assertThat(calls.get(tasks.get(1).getCallId().orElseThrow()).getKernel()).hasValue("ns::spin");
    assertThat(profile.getDroppedCount()).isZero();
  }

  @Test
  void aKernelStandsWhereItRanAndNotWhereItWasQueued() throws Exception {
    var before = own(new CudaEvent(device));
    var after = own(new CudaEvent(device));
    Profile profile =
        Profile.of(
            () -> {
              adder.add(stream, out, 1);
              try (var gate = Gate.on(stream);
                  var held = CudaRange.open("held")) {
                before.record(stream);
                adder.add(stream, out, 1);
                after.record(stream);
                Thread.sleep(30);
              }
            });
    assertAll(2, out);
    TraceRecord held =
        profile.records().filter(each -> each.getKind() == Kind.RANGE).findAny().orElseThrow();
    Task kernel = profile.tasks().toList().get(1);
    assertThat(kernel.getStartNanos()).isGreaterThan(held.getStartNanos() + 15_000_000);
    assertThat((double) kernel.getDurationNanos())
        .isLessThan(after.elapsedTimeSince(before) * 1e6 + 1000);
  }

  @Test
  void aCaptureIsUnharmedAndItsLaunchesAreTimed() throws Exception {
    String plain;
    try (var graph = CudaGraph.capture(device, in -> adder.add(in, out, 5))) {
      plain = graph.toDot();
    }
    Profile profile =
        Profile.of(
            () -> {
              var graph = own(CudaGraph.capture(device, in -> adder.add(in, out, 5)));
              assertThat(graph.toDot()).hasLineCount((int) plain.lines().count());
              graph.launch(stream);
              graph.launch(stream);
            });
    assertAll(10, out);
    assertThat(profile.tasks().map(task -> task.getCallId().orElseThrow()))
        .containsExactlyElementsOf(
            calls(profile, "cuGraphLaunch").stream().map(Call::getId).toList());
    assertThat(profile.getDroppedCount()).isZero();
  }

  @Test
  void statisticsAddUpTheRecords() throws Exception {
    Profile profile =
        Profile.of(
            () -> {
              for (int i = 0; i < 9; i++) {
                adder.add(i % 2 == 0 ? stream : other, out, 0);
                device.synchronize();
              }
              stream.fillInt(out, 1);
            });
    long[] times =
        profile
            .tasks()
            .filter(task -> task.getName().equals("sum"))
            .mapToLong(Task::getDurationNanos)
            .toArray();
    var expected = Arrays.stream(times).summaryStatistics();
    double squares =
        Arrays.stream(times)
            .mapToDouble(time -> Math.pow((double) time - expected.getAverage(), 2))
            .sum();
    double all = profile.tasks().mapToDouble(task -> (double) task.getDurationNanos()).sum();

    Statistic sum =
        profile.getStatistics().stream()
            .filter(each -> each.getName().equals("sum"))
            .findAny()
            .orElseThrow();
    assertThat(List.of(sum.getCount(), sum.getTotalNanos(), sum.getMinNanos(), sum.getMaxNanos()))
        .containsExactly(9L, expected.getSum(), expected.getMin(), expected.getMax());
    assertThat(sum.getDeviationNanos()).isCloseTo(Math.sqrt(squares / 8), within(0.01));
    assertThat(sum.getShare()).isCloseTo((double) expected.getSum() / all, within(1e-9));
    assertThat(profile.toString())
        .containsPattern(
            "(?s)On the device, timed by .*% .* 9 .* sum\n.*Driver calls\n.* 9 .* cuLaunchKernel\n")
        .contains("GB/s");
  }

  @Test
  void anyNameSurvivesAndOverlappingRangesStayApart(@TempDir Path folder) throws Exception {
    Profile profile =
        Profile.of(
            () -> {
              var crossing = CudaRange.open("crossing");
              var first = CudaRange.open("first");
              var second = CudaRange.open("lone \uD83D surrogate");
              first.close();
              device.synchronize();
              second.close();
              second.close();
              Threads.onNewThread(
                  () -> {
                    Thread.currentThread().setName(AWKWARD_NAME);
                    try (var range = CudaRange.open(AWKWARD_NAME)) {
                      crossing.close();
                      adder.add(stream, out, 1);
                    }
                  });
            });
    Path file = folder.resolve("my trace.json");
    profile.writeTo(file);
    assertThat(Traces.trackNames(Traces.parse(file)))
        .containsValues(AWKWARD_NAME, "stream 1", "overlapping ranges");

    Profile read = Profile.read(file);
    read.writeTo(file);
    assertThat(calls(read, "cuLaunchKernel").get(0).getThreadName()).isEqualTo(AWKWARD_NAME);
    assertThat(read.getStatistics())
        .filteredOn(each -> each.getKind() == Kind.RANGE)
        .extracting(Statistic::getName)
        .hasSize(4)
        .contains("crossing", "first", AWKWARD_NAME);
    assertThat(read.toString()).isEqualTo(profile.toString()).doesNotContain("\u001b");
  }

  @Test
  @EnabledForJreRange(min = JRE.JAVA_21, disabledReason = "virtual threads came with Java 21")
  void virtualThreadsKeepTheirOwnNames() throws Exception {
    var threads =
        (ExecutorService) Executors.class.getMethod("newVirtualThreadPerTaskExecutor").invoke(null);
    Profile profile =
        Profile.of(
            () -> {
              for (int i = 1; i <= 20; i++) {
                int bytes = i;
                var unused =
                    threads.submit(
                        () -> {
                          Thread.currentThread().setName("virtual " + bytes);
                          Thread.sleep(1);
                          new CudaBuffer(device, bytes).close();
                          return bytes;
                        });
              }
              threads.shutdown();
              assertThat(threads.awaitTermination(1, TimeUnit.MINUTES)).isTrue();
            });
    assertThat(calls(profile, "cuMemAlloc"))
        .hasSize(20)
        .allMatch(
            call -> call.getThreadName().equals("virtual " + call.getParameters().get("bytes")));
  }

  @Test
  void recordingsOverlapAndEachHasItsOwnStretch() throws Exception {
    try (var outer = Profile.start()) {
      adder.add(stream, out, 1);
      Profile inner = Profile.of(() -> adder.add(stream, out, 1));
      assertThrows(
          IOException.class,
          () ->
              Profile.of(
                  () -> {
                    throw new IOException();
                  }));
      adder.add(stream, out, 1);
      assertThat(inner.tasks()).hasSize(1);
      assertThat(outer.stop().tasks()).hasSize(3);
      adder.add(stream, out, 1);
      assertThat(calls(outer.stop(), "cuLaunchKernel")).hasSize(3);
    }
    assertAll(4, out);
  }

  @Test
  void busyThreadsLoseNothing() throws Exception {
    Profile profile =
        Profile.of(
            () ->
                Threads.together(
                    3,
                    number -> {
                      for (int i = 0; i < 8000; i++) {
                        stream.getPriority();
                        if (i % 40 == 0) {
                          adder.kernel().launch(Adder.GRID.withStream(stream), out, out, 1);
                        }
                      }
                    }));
    assertAll(600, out);
    assertThat(
            profile.getStatistics().stream()
                .collect(Collectors.toMap(Statistic::getName, Statistic::getCount)))
        .containsAllEntriesOf(
            Map.of("cuStreamGetPriority", 24_000L, "cuLaunchKernel", 600L, "sum", 600L));
    assertThat(profile.getDroppedCount()).isZero();
  }

  @Test
  void aCallbackCannotStartAProfile() throws Exception {
    var refusal = new CompletableFuture<CudaException>();
    stream.addCallback(() -> refusal.complete(assertThrows(CudaException.class, Profile::start)));
    assertThat(refusal.get(20, TimeUnit.SECONDS)).hasMessageContaining("inside a stream callback");
  }

  @Test
  void aLongNameIsCutBetweenCharacters() throws Exception {
    String rocket = Character.toString(0x1F680);
    Profile profile = Profile.of(() -> CudaRange.open("x" + rocket.repeat(600)).close());
    assertThat(profile.records().map(TraceRecord::getName))
        .containsExactly("x" + rocket.repeat(511));
  }

  @Test
  void rangesWithNamesOfTheirOwnDoNotCrowdKernelsOut() throws Exception {
    Profile profile =
        Profile.of(
            () -> {
              for (int i = 0; i < 10_003; i++) {
                CudaRange.open("step " + i).close();
              }
              adder.add(stream, out, 1);
            });
    assertThat(profile.getStatistics().get(0).getName()).isEqualTo("sum");
    assertThat(profile.getStatistics())
        .filteredOn(each -> each.getName().equals("(other names)"))
        .extracting(each -> each.getKind() + " " + each.getCount())
        .containsExactly("RANGE 3");
  }
}
