package cuda4j.tests.harness;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.regex.Pattern;
import org.junit.jupiter.api.extension.AfterAllCallback;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/**
 * Fails the test during which {@code -Xcheck:jni} warned. The JVM prints those warnings where Java
 * cannot see them, so it is told to copy its output to the file in the property {@code
 * tests.vmLog}.
 */
public final class JniWarnings implements AfterEachCallback, AfterAllCallback {
  private static final Pattern WARNING =
      Pattern.compile(
          "WARNING in native method|WARNING: JNI|Warning: Calling other JNI|handler modified");

  private long bytesSeen;

  @Override
  public void afterEach(ExtensionContext context) throws IOException {
    failOnNewWarnings();
  }

  @Override
  public void afterAll(ExtensionContext context) throws IOException {
    failOnNewWarnings();
  }

  private synchronized void failOnNewWarnings() throws IOException {
    String log = System.getProperty("tests.vmLog");
    if (log == null) {
      return;
    }
    try (var in = Files.newInputStream(Path.of(log))) {
      in.skipNBytes(bytesSeen);
      byte[] news = in.readAllBytes();
      bytesSeen += news.length;
      String text = new String(news, UTF_8);
      var warning = WARNING.matcher(text);
      if (warning.find()) {
        String rest = text.substring(text.lastIndexOf('\n', warning.start()) + 1);
        throw new AssertionError(String.join("\n", rest.lines().limit(8).toList()));
      }
    }
  }
}
