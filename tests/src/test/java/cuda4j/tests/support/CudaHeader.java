package cuda4j.tests.support;

import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.ibm.cuda.compiler.CudaToolkit;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;

/** NVIDIA's {@code cuda.h}, from the toolkit. */
public final class CudaHeader {
  private static final Pattern COMMENT = Pattern.compile("(?s)/\\*.*?\\*/|//[^\n]*");
  private static final Pattern MACRO = Pattern.compile("#define +(\\w+) +(0x\\p{XDigit}+|\\d+)\\s");
  private static final Pattern ENUMERATION = Pattern.compile("enum \\w+\\s*\\{([^}]*)}");

  private CudaHeader() {}

  /** Gives its text, or skips the test if the toolkit is of another version. */
  public static String read() throws Exception {
    CudaToolkit toolkit = CudaToolkit.find();
    Optional<Path> header =
        toolkit.getIncludePaths().stream()
            .map(folder -> folder.resolve("cuda.h"))
            .filter(Files::exists)
            .findFirst();
    assumeTrue(
        header.isPresent() && toolkit.getMajorVersion() == 13 && toolkit.getMinorVersion() == 0,
        "needs the cuda.h of CUDA 13.0");
    return Files.readString(header.get());
  }

  /** Gives its macros and enumerators, apart from those whose values are expressions. */
  public static Map<String, Long> constants() throws Exception {
    String code = COMMENT.matcher(read()).replaceAll("");
    Map<String, Long> values = new HashMap<>();
    MACRO
        .matcher(code)
        .results()
        .forEach(macro -> values.put(macro.group(1), Long.decode(macro.group(2))));
    ENUMERATION.matcher(code).results().forEach(body -> addEnumerators(body.group(1), values));
    return values;
  }

  private static void addEnumerators(String body, Map<String, Long> values) {
    Long next = 0L;
    for (String enumerator : body.split(",", -1)) {
      String[] sides = enumerator.strip().split("\\s*=\\s*", 2);
      if (sides.length == 2) {
        next = sides[1].matches("0x\\p{XDigit}+|\\d+") ? Long.decode(sides[1]) : null;
      }
      if (next != null) {
        values.put(sides[0], next++);
      }
    }
  }
}
