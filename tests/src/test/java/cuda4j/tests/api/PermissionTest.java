package cuda4j.tests.api;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.ibm.cuda.Cuda;
import com.ibm.cuda.CudaDevice;
import com.ibm.cuda.CudaModule;
import com.ibm.cuda.CudaPermission;
import cuda4j.tests.support.ChildJvm;
import java.io.ObjectStreamClass;
import java.security.Permission;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledForJreRange;
import org.junit.jupiter.api.condition.JRE;
import org.junit.jupiter.api.function.Executable;

/** The permissions that guard device-wide settings and module loading. */
@SuppressWarnings("removal")
class PermissionTest {
  @Test
  void permissionsTakeWildcardsAndNoActions() {
    var enable = new CudaPermission("peerAccess.enable");
    assertTrue(new CudaPermission("*", null).implies(enable));
    assertTrue(new CudaPermission("peerAccess.*", "").implies(enable));
    assertFalse(new CudaPermission("loadModule").implies(enable));
    assertThrows(IllegalArgumentException.class, () -> new CudaPermission("loadModule", "read"));
    assertEquals(
        5769765985242116236L, ObjectStreamClass.lookup(CudaPermission.class).getSerialVersionUID());
  }

  @Test
  @EnabledForJreRange(max = JRE.JAVA_23, disabledReason = "Java 24 has no security manager")
  void permissionsAreCheckedBeforeArguments() throws Exception {
    new ChildJvm().flags("-Djava.security.manager=allow").run(PermissionTest::denyEverything);
  }

  private static void denyEverything() throws Exception {
    System.setSecurityManager(
        new SecurityManager() {
          @Override
          public void checkPermission(Permission permission) {
            if (permission instanceof CudaPermission) {
              throw new SecurityException(permission.getName());
            }
          }
        });
    var device = new CudaDevice(0);
    assertDenied("configureDeviceCache", () -> device.setCacheConfig(null));
    assertDenied("configureDeviceSharedMemory", () -> device.setSharedMemConfig(null));
    assertDenied("setDeviceLimit", () -> device.setLimit(null, 0));
    assertDenied("peerAccess.enable", () -> device.enablePeerAccess(null));
    assertDenied("peerAccess.disable", () -> device.disablePeerAccess(null));
    assertDenied("loadModule", () -> new CudaModule(null, (byte[]) null));
    assertDenied("loadModule", () -> new CudaModule(null, (byte[]) null, null));
    var stream = new TrickleStream(Ptx.KERNELS);
    assertDenied("loadModule", () -> new CudaModule(device, stream));
    assertTrue(stream.closed);
    if (Cuda.getDeviceCount() > 0) {
      RoundTrip.ofNio(device, Element.INT, HostBuffer.PINNED, 10);
    }
  }

  private static void assertDenied(String name, Executable call) {
    assertEquals(name, assertThrows(SecurityException.class, call).getMessage());
  }
}
