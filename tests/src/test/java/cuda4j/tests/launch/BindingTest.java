package cuda4j.tests.launch;

import static cuda4j.tests.support.CudaAssertions.assertClosed;
import static cuda4j.tests.support.CudaAssertions.assertCode;
import static cuda4j.tests.support.CudaAssertions.assertIllegal;
import static cuda4j.tests.support.CudaAssertions.assertMentions;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.ibm.cuda.CudaBuffer;
import com.ibm.cuda.CudaError;
import com.ibm.cuda.CudaException;
import com.ibm.cuda.CudaGrid;
import com.ibm.cuda.CudaKernel;
import com.ibm.cuda.KernelSignature;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.Executors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Signatures, and kernels bound to interfaces. */
class BindingTest extends WithKernels {
  private interface Ramp {
    void fill(CudaGrid grid, CudaBuffer out, double step, long n) throws CudaException;

    default void fill(CudaBuffer out, double... steps) throws CudaException {
      fill(new CudaGrid(1, 32), out, steps[0], 3);
    }

    @Override
    boolean equals(Object other);
  }

  public interface TakesPadded {
    void run(CudaGrid grid, CudaBuffer out, byte before, Padded padded, int after) throws Exception;

    default void run(CudaBuffer out, int after) throws Exception {
      run(ONE_THREAD, out, (byte) 1, new Padded((byte) 2, 3, (short) 4), after);
    }
  }

  @Test
  void aSignatureHasTheTypesThatTheSymbolTells() throws Exception {
    KernelSignature ramp = kernel("maths::ramp<double>").getSignature();
    assertEquals("maths::ramp<double>(double*, double, unsigned long long)", ramp.toString());
    assertEquals("maths::ramp<double>", ramp.getName());
    assertEquals("_ZN5maths4rampIdEEvPT_S1_y", ramp.getSymbol());
    assertEquals(
        new KernelSignature.Parameter(16, 16, Optional.of("int4")),
        kernel("vector").getSignature().getParameters().get(1));
    assertEquals(
        List.of("Pair<int, float*>", "float (*)(float, int)", "char const* const*"),
        kernel("awkward").getSignature().getParameters().stream().map(Object::toString).toList());
    assertEquals("plain(8 bytes, 4 bytes)", kernel("plain").getSignature().toString());
    assertEquals("bounded()", kernel("bounded").getSignature().toString());
  }

  @Test
  void aBoundKernelIsATypedMethod() throws Exception {
    Ramp ramp = kernel("maths::ramp<double>").bind(Ramp.class);
    ramp.fill(new CudaGrid(2, 2), out, 0.5, 3);
    assertReported(0, 0.5, 1, 0);
    ramp.fill(out, 2);
    assertReported(0, 2, 4, 0);
    kernel("padded").bind(TakesPadded.class).run(out, 5);
    assertReported(1, 2, 3, 4, 5);
  }

  @Test
  void aBindingIsAnOrdinaryObject() throws Exception {
    CudaKernel kernel = kernel("maths::ramp<double>");
    Ramp ramp = kernel.bind(Ramp.class);
    assertTrue(Set.of(ramp, kernel.bind(Ramp.class)).contains(ramp));
    assertNotEquals(ramp, kernel.bind(Ramp.class));
    assertMentions(ramp.toString(), "Ramp", "maths::ramp<double>");
  }

  @Test
  void threadsShareABinding() throws Exception {
    Ramp ramp = kernel("maths::ramp<double>").bind(Ramp.class);
    var threads = Executors.newFixedThreadPool(4);
    List<Callable<Void>> jobs =
        IntStream.range(0, 4)
            .<Callable<Void>>mapToObj(
                thread ->
                    () -> {
                      for (int step = 1; step <= 50; step++) {
                        ramp.fill(new CudaGrid(1, 2), out.atOffset(16L * thread), step + thread, 2);
                      }
                      return null;
                    })
            .toList();
    for (var job : threads.invokeAll(jobs)) {
      job.get();
    }
    threads.shutdown();
    assertReported(0, 50, 0, 51, 0, 52, 0, 53);
  }

  @Test
  void aCallFailsAsALaunchDoes() throws Exception {
    CudaKernel kernel = kernel("maths::ramp<double>");
    Ramp ramp = kernel.bind(Ramp.class);
    assertCode(
        CudaError.InvalidValue, () -> ramp.fill(new CudaGrid(1, 2048), out, 1, 1), 2048, 1024);
    assertThrows(NullPointerException.class, () -> ramp.fill(null, out, 1, 1));
    CudaBuffer closed = floats(0, 0);
    closed.close();
    assertClosed(() -> ramp.fill(closed, 1));
    module.close();
    assertClosed(() -> ramp.fill(out, 1));
    assertClosed(() -> kernel.bind(Ramp.class));
  }

  interface TooFew {
    void run(CudaGrid grid, CudaBuffer out, double step) throws CudaException;
  }

  interface TooNarrow {
    void run(CudaGrid grid, CudaBuffer out, double step, int n) throws CudaException;
  }

  interface IntegerStep {
    void run(CudaGrid grid, CudaBuffer out, long step, long n) throws CudaException;
  }

  interface Swapped {
    void run(CudaGrid grid, double step, CudaBuffer out, long n) throws CudaException;
  }

  interface BufferCount {
    void run(CudaGrid grid, CudaBuffer out, double step, CudaBuffer n) throws CudaException;
  }

  interface NoGrid {
    void run(CudaBuffer out) throws CudaException;
  }

  interface Silent {
    void run(CudaGrid grid);
  }

  interface Answers {
    int run(CudaGrid grid) throws CudaException;
  }

  interface Boxed {
    void run(CudaGrid grid, Integer value) throws CudaException;
  }

  @Test
  void aMismatchIsRefusedAtBinding() throws Exception {
    CudaKernel ramp = kernel("maths::ramp<double>");
    Map.of(
            TooFew.class, "has 3 parameters, and the method 2",
            TooNarrow.class, "parameter 2 has 8 bytes, and the method's is int",
            IntegerStep.class, "parameter 1 is double, and the method's is long",
            Swapped.class, "parameter 0 is double*",
            BufferCount.class, "parameter 2 is unsigned long long")
        .forEach(
            (type, cause) ->
                assertCode(
                    CudaError.InvalidValue, () -> ramp.bind(type), type.getSimpleName(), cause));
  }

  @Test
  void anUnsuitableTypeIsRefused() throws Exception {
    CudaKernel kernel = kernel("bounded");
    Map.of(
            String.class, "not an interface",
            List.class, "one abstract method",
            NoGrid.class, "CudaGrid first",
            Silent.class, "throws CudaException",
            Answers.class, "return void",
            Boxed.class, "java.lang.Integer")
        .forEach((type, cause) -> assertIllegal(() -> kernel.bind(type), cause));
  }
}
