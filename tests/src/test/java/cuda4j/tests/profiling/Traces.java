package cuda4j.tests.profiling;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.gson.GsonBuilder;
import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import com.google.gson.Strictness;
import com.ibm.cuda.CudaDevice;
import com.ibm.cuda.CudaModule;
import com.ibm.cuda.profiling.Profile;
import com.ibm.cuda.profiling.TraceRecord;
import com.ibm.cuda.profiling.TraceRecord.Call;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** What the tests of tracing share. */
final class Traces {
  static final String SPIN = "_ZN2ns4spinEPjj";
  static final String AWKWARD_NAME = "q\"uote \\ \n\t\0\u001b[31m é 日本 \uD83D\uDE80 </script>";

  private Traces() {}

  static CudaModule loadSpin(CudaDevice device) throws Exception {
    return new CudaModule(device, Traces.class.getResourceAsStream("spin.ptx"));
  }

  static List<Call> calls(Profile profile, String name) {
    try (var calls = profile.calls()) {
      return calls.filter(call -> call.getName().equals(name)).toList();
    }
  }

  static long end(TraceRecord record) {
    return record.getStartNanos() + record.getDurationNanos();
  }

  /** Reads a trace with a strict parser that is not ours, and checks what viewers require. */
  static JsonObject parse(Path file) throws IOException {
    var gson = new GsonBuilder().setStrictness(Strictness.STRICT).create();
    JsonObject trace = gson.fromJson(Files.readString(file), JsonObject.class);
    var slices = events(trace, "X");
    var open = new HashMap<String, ArrayDeque<Long>>();
    var order =
        Comparator.<JsonObject>comparingLong(slice -> nanos(slice, "ts"))
            .thenComparingLong(slice -> -nanos(slice, "dur"));
    for (JsonObject slice : slices.stream().sorted(order).toList()) {
      var ends = open.computeIfAbsent(track(slice), key -> new ArrayDeque<>());
      while (!ends.isEmpty() && ends.peek() <= nanos(slice, "ts")) {
        ends.pop();
      }
      long end = nanos(slice, "ts") + nanos(slice, "dur");
      assertThat(ends.isEmpty() || end <= ends.peek()).as("%s nests in its track", slice).isTrue();
      ends.push(end);
    }
    assertThat(trackNames(trace).keySet()).containsAll(open.keySet());
    return trace;
  }

  static List<JsonObject> events(JsonObject trace, String phase) {
    return trace.getAsJsonArray("traceEvents").asList().stream()
        .map(JsonElement::getAsJsonObject)
        .filter(event -> event.get("ph").getAsString().equals(phase))
        .toList();
  }

  static Map<String, String> trackNames(JsonObject trace) {
    var names = new HashMap<String, String>();
    for (JsonObject event : events(trace, "M")) {
      if (event.get("name").getAsString().equals("thread_name")) {
        names.put(track(event), event.getAsJsonObject("args").get("name").getAsString());
      }
    }
    return names;
  }

  static String fact(JsonObject trace, String name) {
    return trace.getAsJsonObject("otherData").get(name).getAsString();
  }

  private static String track(JsonObject event) {
    return event.get("pid") + "/" + event.get("tid");
  }

  private static long nanos(JsonObject slice, String name) {
    return slice.get(name).getAsBigDecimal().movePointRight(3).longValueExact();
  }
}
