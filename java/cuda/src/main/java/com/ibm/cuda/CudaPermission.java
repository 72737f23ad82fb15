package com.ibm.cuda;

import java.security.BasicPermission;
import org.jspecify.annotations.Nullable;

/**
 * What a security manager must grant for an operation that affects a whole device. Java 24 and
 * later have none.
 *
 * <table>
 *   <caption>Names, which may be given as {@code *} and {@code peerAccess.*} too</caption>
 *   <tr><th>Name</th><th>Guards</th></tr>
 *   <tr><td>{@code configureDeviceCache}</td><td>{@link CudaDevice#setCacheConfig}</td></tr>
 *   <tr><td>{@code configureDeviceSharedMemory}</td><td>{@link CudaDevice#setSharedMemConfig}</td></tr>
 *   <tr><td>{@code setDeviceLimit}</td><td>{@link CudaDevice#setLimit}</td></tr>
 *   <tr><td>{@code peerAccess.enable}</td><td>{@link CudaDevice#enablePeerAccess}</td></tr>
 *   <tr><td>{@code peerAccess.disable}</td><td>{@link CudaDevice#disablePeerAccess}</td></tr>
 *   <tr><td>{@code loadModule}</td><td>the constructors of {@link CudaModule} and {@link CudaLibrary}</td></tr>
 * </table>
 */
public final class CudaPermission extends BasicPermission {
  private static final long serialVersionUID = 5769765985242116236L;

  /**
   * Makes a permission.
   *
   * @param name what it permits
   */
  public CudaPermission(String name) {
    super(name);
  }

  /**
   * Makes a permission, in the form that policy files use.
   *
   * @param name what it permits
   * @param actions null or empty
   * @throws IllegalArgumentException if there are actions
   */
  public CudaPermission(String name, @Nullable String actions) {
    super(name);
    if (actions != null && !actions.isEmpty()) {
      throw new IllegalArgumentException(
          "a CudaPermission has no actions, but was given " + actions);
    }
  }

  @SuppressWarnings("removal") // Java 17 still has the security manager.
  static void check(String name) {
    SecurityManager manager = System.getSecurityManager();
    if (manager != null) {
      manager.checkPermission(new CudaPermission(name));
    }
  }
}
