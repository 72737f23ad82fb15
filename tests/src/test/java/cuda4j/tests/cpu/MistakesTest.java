package cuda4j.tests.cpu;

import static cuda4j.tests.support.CudaAssertions.assertMentions;
import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.google.gson.Gson;
import com.ibm.cuda.CudaBuffer;
import com.ibm.cuda.CudaDevice;
import com.ibm.cuda.CudaException;
import com.ibm.cuda.CudaGrid;
import com.ibm.cuda.CudaKernel;
import com.ibm.cuda.CudaModule;
import com.ibm.cuda.compiler.CodeFormat;
import com.ibm.cuda.compiler.CompileOptions;
import com.ibm.cuda.compiler.CudaCompiler;
import com.ibm.cuda.compiler.CudaSource;
import com.ibm.cuda.junit.NeedsToolkit;
import cuda4j.tests.support.ChildJvm;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The CPU device stops at the mistakes in {@code mistakes.cu}, and says where and why. */
@NeedsToolkit
class MistakesTest {
  private static final Pattern KERNEL = Pattern.compile("(?m)^KERNEL\\((\\w+)\\)");

  @TempDir static Path folder;
  private static String source;
  private static List<String> ptx;
  private static Map<String, Outcome> outcomes;

  /** A fatal status and its message, or else 0 and the buffer's first value. */
  record Outcome(String kernel, int status, String text) {}

  @BeforeAll
  static void runEveryKernel() throws Exception {
    CudaSource mistakes = CudaSource.ofResource(MistakesTest.class, "mistakes.cu");
    CompileOptions options =
        CompileOptions.defaults()
            .withArchitecture("compute_75")
            .withFormat(CodeFormat.PTX)
            .withLineInfo(true);
    byte[] image = CudaCompiler.compile(mistakes, options).toByteArray();
    Files.write(folder.resolve("mistakes.ptx"), image);
    source = mistakes.getText();
    ptx = new String(image, US_ASCII).lines().toList();
    outcomes =
        run(
            Setup.cpuJvm()
                .setting("cpu.checks", "races, uninitialized")
                .setting("cpu.timeout", "0.5"),
            KERNEL.matcher(source).results().map(match -> match.group(1)).toArray(String[]::new));
  }

  @ParameterizedTest(name = "{0}")
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          pastTheEnd      | 700 | st.       | 0 bytes past the end of the 400-byte allocation
          beforeTheStart  | 700 | ld.       | 8 bytes before the start of the 400-byte allocation
          misaligned      | 716 | st.       | misaligned: it is at offset 2 of the 400-byte allocation
          nullPointer     | 700 | st.       | 12 bytes past a null pointer
          wildPointer     | 700 | st.       | 0x7f0012345678
          pastAGlobal     | 700 | st.       | past the end of the 40-byte global variable table
          pastShared      | 700 | st.       | past the end of the 256-byte shared variable
          pastLocal       | 700 | st.       | bytes of local memory
          afterFree       | 700 | st.       | which was freed
          race            | 719 | st.       | races with the store by thread (4, 0, 0)
          unwrittenGlobal | 719 | ld.       | uninitialised memory: it is at offset 28 of the 400-byte
          unwrittenShared | 719 | ld.       | uninitialised memory: it is at offset 20 of the 256-byte
          failedAssertion | 710 | call      | !culprit()
          trapped         | 719 | trap      | trap
          bottomless      | 700 | call      | stack overflow: the limit is 1024 bytes
          """)
  void namesTheThreadTheLineAndTheCause(
      String kernel, int status, String instruction, String cause) {
    Outcome outcome = outcomes.get(kernel);
    assertEquals(status, outcome.status(), outcome.text());
    assertMentions(
        outcome.text(),
        "kernel " + kernel,
        "block (1, 0, 0)",
        "thread (36, 0, 0)",
        sourceLine(kernel),
        cause);

    Matcher line = Pattern.compile("PTX line (\\d+)").matcher(outcome.text());
    assertTrue(line.find(), outcome.text());
    assertMentions(ptx.get(Integer.parseInt(line.group(1)) - 1), instruction);
  }

  @Test
  void aBarrierThatCannotCompleteShowsWhoWaitsWhere() {
    Outcome outcome = outcomes.get("twoBarriers");
    assertEquals(719, outcome.status());
    assertMentions(
        outcome.text(),
        "block (1, 0, 0)",
        "32 at barrier 1",
        "32 at barrier 2",
        sourceLine("twoBarriers"));
  }

  @Test
  void aKernelIsStoppedAtTheTimeLimit() {
    Outcome outcome = outcomes.get("endless");
    assertEquals(702, outcome.status());
    assertMentions(outcome.text(), "kernel endless", "block (1, 0, 0)", "0.5 s");
  }

  @Test
  void aCorrectKernelPassesEveryCheckAlthoughOtherDevicesHaveFaulted() {
    assertEquals(
        new Outcome("blameless", 0, String.valueOf(63 * 64 / 2)), outcomes.get("blameless"));
  }

  @Test
  void racesAndUnwrittenMemoryPassUnlessAskedFor() throws Exception {
    for (Outcome outcome :
        run(Setup.cpuJvm(), "race", "unwrittenGlobal", "unwrittenShared").values()) {
      assertEquals(0, outcome.status(), outcome.text());
    }
  }

  private static String sourceLine(String kernel) {
    return "mistakes.cu:" + source.substring(0, source.indexOf("// " + kernel)).lines().count();
  }

  /** A fault ends its device, so each kernel gets its own. */
  private static Map<String, Outcome> run(ChildJvm child, String... kernels) throws Exception {
    String file = folder.resolve("mistakes.ptx").toString();
    child.setting("cpu.devices", String.valueOf(kernels.length));
    ChildJvm.Result result =
        child.run(
            () -> {
              for (int i = 0; i < kernels.length; i++) {
                System.out.println(
                    new Gson().toJson(launch(new CudaDevice(i), Path.of(file), kernels[i])));
              }
            });
    var byKernel = new HashMap<String, Outcome>();
    result
        .out()
        .lines()
        .map(line -> new Gson().fromJson(line, Outcome.class))
        .forEach(outcome -> byKernel.put(outcome.kernel(), outcome));
    assertEquals(kernels.length, byKernel.size());
    return byKernel;
  }

  private static Outcome launch(CudaDevice device, Path file, String kernel) throws Exception {
    try (var module = new CudaModule(device, Files.readAllBytes(file));
        var data = new CudaBuffer(device, 400)) {
      int[] first = {0};
      data.copyFrom(first);
      new CudaKernel(module, kernel).launch(new CudaGrid(2, 64), data);
      data.copyTo(first);
      return new Outcome(kernel, 0, String.valueOf(first[0]));
    } catch (CudaException e) {
      return new Outcome(kernel, e.isFatal() ? e.getDriverCode() : -1, e.getMessage());
    }
  }
}
