package cuda4j.tests.reliability;

import static org.junit.jupiter.api.Assertions.assertEquals;

import com.ibm.cuda.CudaDevice;
import com.ibm.cuda.CudaStream;
import com.ibm.cuda.control.DriverFunctions;
import com.ibm.cuda.junit.DeviceTest;
import cuda4j.tests.support.CLibrary;
import cuda4j.tests.support.ChildJvm;
import java.nio.file.Path;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

/** The driver's threads also run the callbacks of other JNI libraries. */
@DeviceTest
@EnabledOnOs(OS.LINUX)
class SharedThreadTest {
  /** The indices are those of DetachCurrentThread and GetJavaVM in the JNI specification. */
  private static final String OTHER_LIBRARY =
      """
      #include <dlfcn.h>
      #include <link.h>
      typedef int (*const **Table)(void *, ...);
      static void detach(void *vm) { (*(Table) vm)[5](vm); }
      int Java_cuda4j_tests_reliability_SharedThreadTest_queueDetach(
          Table env, void *class, void *stream) {
        int (*launch)(void *, void *, void *) = 0;
        for (struct link_map *map = _r_debug.r_map; map && !launch; map = map->l_next) {
          launch = dlsym(dlopen(map->l_name, RTLD_LAZY | RTLD_NOLOAD), "cuLaunchHostFunc");
        }
        void *vm;
        (*env)[219](env, &vm);
        return launch ? launch(stream, detach, vm) : -1;
      }
      """;

  private static native int queueDetach(long stream);

  @Test
  void callbacksStillRunAfterAnotherLibraryDetachesTheirThread(@TempDir Path folder)
      throws Exception {
    String library = CLibrary.build(folder.resolve("libother.so"), OTHER_LIBRARY).toString();
    new ChildJvm()
        .run(
            () -> {
              System.load(library);
              var device = new CudaDevice(0);
              var calls = new AtomicInteger();
              try (var stream = new CudaStream(device)) {
                long handle = stream.getNativeHandle();
                for (int round = 0; round < 10; round++) {
                  stream.addCallback(calls::incrementAndGet);
                  int status = DriverFunctions.callOn(device, () -> queueDetach(handle));
                  assertEquals(0, status);
                }
                stream.synchronize();
              }
              assertEquals(10, calls.get());
            });
  }
}
