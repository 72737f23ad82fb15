package cuda4j.tests.reliability;

import static org.junit.jupiter.api.Assertions.assertTrue;

import com.ibm.cuda.compiler.CompileException;
import com.ibm.cuda.compiler.Diagnostic;
import java.lang.reflect.Constructor;
import java.util.List;
import org.junit.jupiter.api.Test;

/** The parsers that are written in Java take any text. */
class ParsersTest {
  private static final String LOG =
      """
      k.cu(3): error: identifier "é" is undefined
          int x = é;
                  ^
                detected during instantiation of "void f<T>() [with T=int]" at line 9

      dir (1)/h.h(12): warning #177-D: variable "y" was declared but never referenced
      Remark: The warnings can be suppressed with "-diag-suppress <warning-number>"
      ptxas fatal   : Unresolved extern function 'g'
      1 error detected in the compilation of "k.cu".
      """;

  @Test
  void compilerLogs() throws Exception {
    Constructor<CompileException> ofLog =
        CompileException.class.getDeclaredConstructor(String.class);
    ofLog.setAccessible(true);
    Mutants.feed(
        "compiler logs",
        LOG,
        List.of(
            "\n",
            "\r",
            "  ",
            "^",
            "(",
            "): ",
            "99999999999",
            " error",
            "ſ",
            " #",
            ":",
            "\t",
            "ınfo: "),
        log -> {
          List<Diagnostic> found = ofLog.newInstance(log).getDiagnostics();
          assertTrue(found.size() <= log.lines().count());
          return !found.isEmpty();
        });
  }
}
