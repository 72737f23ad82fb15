package cuda4j.tests.compiler;

import static cuda4j.tests.compiler.Fixtures.DEFAULTS;
import static cuda4j.tests.compiler.Fixtures.run;
import static cuda4j.tests.compiler.Fixtures.source;
import static cuda4j.tests.compiler.Fixtures.write;
import static cuda4j.tests.support.CudaAssertions.assertClosed;
import static cuda4j.tests.support.CudaAssertions.assertCode;
import static org.assertj.core.api.Assertions.assertThat;

import com.ibm.cuda.CudaDevice;
import com.ibm.cuda.CudaException;
import com.ibm.cuda.CudaFunction;
import com.ibm.cuda.CudaKernel;
import com.ibm.cuda.CudaModule;
import com.ibm.cuda.compiler.CompileException;
import com.ibm.cuda.compiler.CudaCompiler;
import com.ibm.cuda.compiler.CudaSource;
import com.ibm.cuda.junit.DeviceTest;
import com.ibm.cuda.junit.NeedsToolkit;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@NeedsToolkit
@DeviceTest
class KernelNamesTest {
  private static final int NOT_FOUND = -500;
  private static final CudaSource KERNELS =
      source(
          """
          extern "C" __global__ void plain(int* out) { *out = 1; }
          __global__ void scale(int* out) { *out = 2; }
          namespace ns { __global__ void scale(int* out) { *out = 3; } }
          __global__ void twin(int* out) { *out = 4; }
          __global__ void twin(unsigned* out) { *out = 5; }
          template <class T, unsigned N> __global__ void reduce(int* out) { *out = sizeof(T) * N; }
          template __global__ void reduce<short, 3>(int*);
          using Real = double;
          using Small = short;
          """);
  private static final CudaSource STATEFUL =
      source(
          """
          namespace ns { __device__ int factor; }
          __global__ void set(int*) { ns::factor = 7; }
          template <int N> __global__ void times(int* out) { *out = N * ns::factor; }
          """);

  @Test
  void kernelsAreFoundAsWrittenHoweverTheyWereLoaded(CudaDevice device) throws Exception {
    byte[] saved = CudaCompiler.compile(device, KERNELS, DEFAULTS).toByteArray();
    try (CudaModule compiled = CudaCompiler.load(device, KERNELS);
        CudaModule loaded = new CudaModule(device, saved)) {
      for (CudaModule module : List.of(compiled, loaded)) {
        var expected =
            Map.of(
                "plain",
                1,
                "scale",
                2,
                "_Z5scalePi",
                2,
                "ns::scale",
                3,
                "twin(unsigned int *)",
                5,
                "reduce<short,3>",
                6);
        for (var kernel : expected.entrySet()) {
          assertThat(run(device, module, kernel.getKey())[0])
              .as(kernel.getKey())
              .isEqualTo(kernel.getValue());
        }
        assertThat(module.getKernelNames())
            .containsExactly(
                "ns::scale",
                "plain",
                "reduce<short, 3>",
                "scale",
                "twin(int*)",
                "twin(unsigned int*)");
        assertCode(
            NOT_FOUND, () -> module.getFunction("scael"), "scael", "ns::scale", "plain", "mangled");
        assertCode(
            NOT_FOUND,
            () -> module.getFunction("twin"),
            "twin(int*)",
            "twin(unsigned int*)",
            "overloaded");
      }
      assertCode(NOT_FOUND, () -> loaded.getFunction("reduce<float, 256>"), "reduce<short, 3>");
    }
  }

  @Test
  void anOverloadIsFoundByTheTypesInItsDeclaration(CudaDevice device) throws Exception {
    var overloads =
        source(
            """
            __global__ void k(const float* __restrict__ in, const unsigned n, size_t m) {}
            __global__ void k(int* out) {}
            __global__ void k(const int* in) {}
            """);
    try (CudaModule module = CudaCompiler.load(device, overloads)) {
      var declared = new CudaKernel(module, "k(const float* __restrict__, const unsigned, size_t)");
      assertThat(declared.getSignature().toString())
          .startsWith("k(float const*, unsigned int, unsigned long");
      assertThat(new CudaKernel(module, "k(int*)").getSignature()).hasToString("k(int*)");
      assertThat(new CudaKernel(module, "k(const int*)").getSignature())
          .hasToString("k(int const*)");
      assertCode(NOT_FOUND, () -> module.getFunction("k(const float*, int, size_t)"));
      assertCode(NOT_FOUND, () -> module.getFunction("_Z1kPd"), "\"_Z1kPd\"");
    }
  }

  @Test
  void templatesAreInstantiatedOnDemand(CudaDevice device) throws Exception {
    try (CudaModule module = CudaCompiler.load(device, KERNELS)) {
      assertThat(run(device, module, "reduce<float, 256>")[0]).isEqualTo(1024);
      assertThat(run(device, module, "reduce<Real, 1 << 2>")[0]).isEqualTo(32);
      assertThat(run(device, module, "reduce<Small, 3>")[0]).isEqualTo(6);
      assertThat(module.getFunction("reduce<float, 256>"))
          .isSameAs(module.getFunction("reduce<float, 256>"));
      CudaException thrown =
          assertCode(
              NOT_FOUND, () -> module.getFunction("reduce<flaot, 1>"), "\"flaot\" is undefined");
      assertThat(thrown).hasCauseInstanceOf(CompileException.class);
    }
  }

  @Test
  void closingAModuleClosesItsInstantiations(CudaDevice device) throws Exception {
    CudaModule module = CudaCompiler.load(device, KERNELS);
    CudaFunction function = module.getFunction("reduce<float, 256>");
    module.close();
    assertClosed(() -> function.getAttribute(CudaFunction.ATTRIBUTE_NUM_REGS));
    assertClosed(() -> module.getFunction("reduce<float, 256>"));
  }

  @Test
  void anInstantiationSeesTheFilesAsTheyWereLoaded(CudaDevice device, @TempDir Path folder)
      throws Exception {
    Path header =
        write(
            folder.resolve("t.h"),
            "template <int N> __global__ void k(int* out) { *out = N + 1; }");
    CudaSource source = CudaSource.ofFile(write(folder.resolve("k.cu"), "#include \"t.h\""));
    try (CudaModule module = CudaCompiler.load(device, source)) {
      Files.delete(header);
      assertThat(run(device, module, "k<8>")[0]).isEqualTo(9);
    }
  }

  @Test
  void anInstantiationNeverGetsItsOwnCopyOfTheModulesVariables(CudaDevice device) throws Exception {
    try (CudaModule module =
        CudaCompiler.load(device, STATEFUL.withNameExpressions("times<2 + 4>"))) {
      assertThat(module.getGlobal("ns::factor")).isNotNull();
      run(device, module, "set");
      assertThat(run(device, module, "times<2 + 4>")[0]).isEqualTo(42);
      assertCode(
          NOT_FOUND, () -> module.getFunction("times<7>"), "ns::factor", "withNameExpressions");
    }
  }
}
