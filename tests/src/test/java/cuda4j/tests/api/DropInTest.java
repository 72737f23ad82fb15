package cuda4j.tests.api;

import static java.util.stream.Collectors.joining;
import static org.junit.jupiter.api.Assertions.assertEquals;

import com.ibm.cuda.Cuda;
import com.ibm.cuda.junit.DeviceTest;
import cuda4j.tests.support.ChildJvm;
import java.io.File;
import java.io.InputStream;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Classes that know only the original natives run on our library. They are in src/standIn. */
class DropInTest {
  @TempDir static Path folder;
  private static Path ourJar;
  private static Path standIns;

  @BeforeAll
  static void unpack() throws Exception {
    ourJar = Path.of(Cuda.class.getProtectionDomain().getCodeSource().getLocation().toURI());
    standIns = folder.resolve("stand-ins.jar");
    try (InputStream in = DropInTest.class.getResourceAsStream("stand-ins.jar")) {
      Files.copy(in, standIns);
    }
    OurLibraries.unpack(folder);
  }

  @Test
  void ourClassesDeclareTheOriginalNatives() throws Exception {
    List<String> original = new ArrayList<>();
    List<String> ours = new ArrayList<>();
    try (var loader = new URLClassLoader(new URL[] {standIns.toUri().toURL()}, null)) {
      String types = ",$Cleaner,Buffer,Device,Event,Function,JitOptions,Linker,Module,Stream";
      for (String suffix : types.split(",", -1)) {
        original.addAll(natives("com.ibm.cuda.Cuda" + suffix, loader));
        ours.addAll(natives("com.ibm.cuda.Cuda" + suffix, Cuda.class.getClassLoader()));
      }
    }
    assertEquals(81, original.size());
    assertEquals(List.of(), original.stream().filter(method -> !ours.contains(method)).toList());
  }

  @Test
  @DeviceTest
  void everyEntryPointWorks() throws Exception {
    run(System.getProperty("cuda4j.driver", System.getenv("CUDA4J_DRIVER")), "use");
  }

  @Test
  @DeviceTest
  void badHandlesAndRangesAreExceptions() throws Exception {
    run(System.getProperty("cuda4j.driver", System.getenv("CUDA4J_DRIVER")), "misuse");
  }

  @Test
  void optionsAndMessagesNeedNoDevice() throws Exception {
    run(folder.resolve("absent.so").toString(), "no device");
  }

  private static void run(String driver, String scenario) throws Exception {
    Stream<String> withoutOurClasses =
        Arrays.stream(System.getProperty("java.class.path").split(File.pathSeparator))
            .filter(entry -> !ourJar.getFileName().equals(Path.of(entry).getFileName()));
    ChildJvm.Result result =
        new ChildJvm()
            .classPath(
                Stream.concat(Stream.of(standIns.toString()), withoutOurClasses)
                    .collect(joining(File.pathSeparator)))
            .property("java.library.path", folder.toString())
            .setting("driver", null)
            .variable("CUDA4J_DRIVER", driver)
            .attempt("com.ibm.cuda.DropIn", scenario);
    assertEquals(0, result.exitCode(), result::output);
  }

  private static List<String> natives(String type, ClassLoader loader) throws Exception {
    List<String> natives = new ArrayList<>();
    for (Method method : Class.forName(type, false, loader).getDeclaredMethods()) {
      if (Modifier.isNative(method.getModifiers()) && Modifier.isStatic(method.getModifiers())) {
        String parameters = Arrays.toString(method.getParameterTypes());
        natives.add(method.getReturnType() + " " + type + "." + method.getName() + parameters);
      }
    }
    return natives;
  }
}
