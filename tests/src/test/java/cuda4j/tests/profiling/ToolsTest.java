package cuda4j.tests.profiling;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.abort;

import com.ibm.cuda.CudaBuffer;
import com.ibm.cuda.CudaDevice;
import com.ibm.cuda.CudaMemoryPool;
import com.ibm.cuda.CudaPitchedBuffer;
import com.ibm.cuda.compiler.CudaCompiler;
import com.ibm.cuda.compiler.CudaSource;
import com.ibm.cuda.junit.DeviceTest;
import com.ibm.cuda.profiling.CudaMemory;
import com.ibm.cuda.profiling.CudaRange;
import com.ibm.cuda.profiling.Profile;
import com.ibm.cuda.texture.ArrayShape;
import com.ibm.cuda.texture.CudaArray;
import com.ibm.cuda.texture.Sampler;
import com.ibm.cuda.texture.TexelFormat;
import com.ibm.cuda.texture.TextureObject;
import com.ibm.cuda.vmm.GrowableBuffer;
import cuda4j.tests.support.Adder;
import cuda4j.tests.support.ChildJvm;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import javax.management.ObjectName;
import jdk.jfr.Recording;
import jdk.jfr.consumer.RecordedEvent;
import jdk.jfr.consumer.RecordingFile;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** JFR, JMX and NVTX. Each is looked for once, so these have JVMs of their own. */
@DeviceTest
final class ToolsTest {
  @TempDir Path folder;

  /** Starts both tools late, as an operator would. */
  static final class Watched {
    public static void main(String[] arguments) throws Exception {
      var device = new CudaDevice(0);
      var adder = Adder.load(device);
      var server = ManagementFactory.getPlatformMBeanServer();
      try (var recording = new Recording()) {
        recording.start();
        var buffer = new CudaBuffer(device, 1000);
        buffer.copyFrom(new int[Adder.COUNT]);
        adder.add(device.getDefaultStream(), buffer, 1);
        Profile compiling =
            Profile.of(() -> CudaCompiler.compile(CudaSource.of("k.cu", "__global__ void k() {}")));
        assertThat(compiling.toString()).contains("compile k.cu");
        recording.dump(Path.of(arguments[0]));
      }

      var name = new ObjectName(CudaMemory.OBJECT_NAME);
      while (!server.isRegistered(name)) {
        Thread.sleep(20);
      }
      assertThat(CudaMemory.register()).isTrue();
      try (var large = new CudaBuffer(device, 16 << 20)) {
        large.copyFrom(new byte[16 << 20]);
      }
      long staging = (long) server.getAttribute(name, "PinnedBytes");
      assertThat(staging).as("the ring that the copy went through").isGreaterThan(1 << 20);
      try (var pool = new CudaMemoryPool(device);
          var pooled = pool.allocate(200, device.getDefaultStream());
          var pinned = CudaBuffer.pinned(device, 30)) {
        assertThat(server.getAttribute(name, "LiveBytes")).isEqualTo(1200L);
        assertThat(server.getAttribute(name, "PinnedBytes")).isEqualTo(staging + 30);
        assertThat(server.getAttribute(name, "PooledBytes"))
            .isEqualTo(pool.getStatistics().reservedBytes());
        assertThat(server.getAttribute(name, "ResourceCount")).isEqualTo(5);
      }
      assertThat(CudaMemory.get().getLiveBytes()).isEqualTo(1000);
      assertThat(CudaMemory.get().getPinnedBytes()).isEqualTo(staging);
    }
  }

  @Test
  void jfrAndJmxSeeAProgramThatIsAlreadyRunning() throws Exception {
    List<RecordedEvent> events = eventsOf(Watched.class);
    assertThat(events)
        .extracting(event -> event.getEventType().getLabel())
        .containsExactly("Allocation", "Copy", "Launch", "Compilation");
    assertThat(events.get(0).getLong("bytes")).isEqualTo(1000);
    assertThat(events.get(1).getString("source") + " " + events.get(1).getLong("bytes"))
        .isEqualTo("JAVA 256");
    assertThat(events.get(2).getString("kernel") + " " + events.get(2).getInt("threadsPerBlock"))
        .isEqualTo("sum 64");
    assertThat(events.get(3).getString("source")).isEqualTo("k.cu");
    for (RecordedEvent event : events) {
      assertThat(event.getStackTrace().getFrames())
          .anyMatch(frame -> frame.getMethod().getType().getName().equals(Watched.class.getName()));
    }
  }

  /** Allocates twice and copies once, among objects that do neither. */
  static final class Varied {
    public static void main(String[] arguments) throws Exception {
      var device = new CudaDevice(0);
      try (var recording = new Recording()) {
        recording.start();
        try (var array = CudaArray.allocate(device, ArrayShape.of(TexelFormat.INT32, 4, 2));
            var texture = TextureObject.of(array, Sampler.defaults());
            var growable = new GrowableBuffer(device, 32)) {
          array.copyTo(
              CudaPitchedBuffer.of(growable.growTo(32), 16, 2, 1), device.getDefaultStream());
        }
        recording.dump(Path.of(arguments[0]));
      }
    }
  }

  @Test
  void jfrSeesEachAllocationOnceAndCopiesOfArrays() throws Exception {
    List<RecordedEvent> events = eventsOf(Varied.class);
    assertThat(events)
        .extracting(event -> event.getString(event.hasField("kind") ? "kind" : "source"))
        .containsExactly("array", "physical memory", "ARRAY");
    assertThat(events.get(2).getString("target") + " " + events.get(2).getLong("bytes"))
        .isEqualTo("DEVICE 32");
  }

  private List<RecordedEvent> eventsOf(Class<?> program) throws Exception {
    Path file = folder.resolve("run.jfr");
    new ChildJvm().checkJni(false).run(program, file.toString());
    return RecordingFile.readAllEvents(file).stream()
        .filter(event -> event.getEventType().getName().startsWith("com.ibm.cuda."))
        .toList();
  }

  /** Launches a kernel, and with an argument uses all that needs no other module. */
  static final class Plain {
    public static void main(String[] arguments) throws Exception {
      var device = new CudaDevice(0);
      Adder.load(device).close();
      if (arguments.length > 0) {
        System.out.println(Profile.of(() -> Adder.load(device).close()));
        System.out.println(CudaMemory.register() + " " + CudaMemory.get().getLiveBytes());
        var outer = CudaRange.open("outer\0range");
        var inner = CudaRange.open("inner");
        outer.close();
        inner.close();
      }
    }
  }

  @Test
  void neitherIsLoadedOnTheWayToTheFirstKernel() throws Exception {
    List<String> log =
        new ChildJvm().flags("-Xlog:class+load::tid").run(Plain.class).out().lines().toList();
    String function =
        log.stream()
            .filter(line -> line.contains(" com.ibm.cuda.CudaFunction "))
            .findAny()
            .orElseThrow();
    String mainThread = function.substring(0, function.indexOf(']') + 1);
    Stream<String> byAnyThread = log.stream().limit(log.indexOf(function));
    Stream<String> byMain = log.stream().filter(line -> line.startsWith(mainThread));
    assertThat(Stream.concat(byAnyThread, byMain))
        .filteredOn(line -> line.matches(".*(jdk\\.jfr|\\.management|cuda\\.profiling)\\..*"))
        .isEmpty();
  }

  @Test
  void theBaseModuleIsEnoughAndAProfilerSeesRanges() throws Exception {
    var result =
        new ChildJvm()
            .flags("--limit-modules=java.base")
            .variable("NVTX_INJECTION64_PATH", buildProfiler().toString())
            .run(Plain.class, "all");
    assertThat(result.out()).contains("timed by events", "cuLaunchKernel", "false 0");
    assertThat(result.err().lines())
        .containsExactly(
            "start 10000000001 outer range",
            "start 10000000002 inner",
            "end 10000000001",
            "end 10000000002");
  }

  private Path buildProfiler() throws Exception {
    Path source = folder.resolve("profiler.c");
    Path library = folder.resolve("profiler.so");
    try (var text = ToolsTest.class.getResourceAsStream("mock-profiler.c")) {
      Files.copy(text, source);
    }
    Process compiler;
    try {
      var command =
          new ProcessBuilder("cc", "-shared", "-fPIC", "-o", library.toString(), source.toString());
      compiler = command.redirectErrorStream(true).start();
    } catch (IOException e) {
      compiler = abort("needs a C compiler, to build a mock profiler");
    }
    String messages = new String(compiler.getInputStream().readAllBytes(), UTF_8);
    assertThat(compiler.waitFor()).as(messages).isZero();
    return library;
  }
}
