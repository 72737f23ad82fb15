package com.ibm.cuda;

import com.ibm.cuda.internal.Allocation;
import com.ibm.cuda.internal.Callbacks;
import com.ibm.cuda.internal.NativeHandle;
import com.ibm.cuda.internal.StreamState;
import java.util.HashMap;
import java.util.Map;

/** What a module's texture and surface references are bound to. Any of its kernels may use them. */
final class Bindings {
  /** The native method that binds one kind of reference. */
  interface Binder {
    void bind(long module, String name, long object) throws CudaException;
  }

  private volatile Map<String, Allocation> bound = Map.of();

  void bind(NativeHandle module, String name, KernelArgument object, Binder binder)
      throws CudaException {
    Callbacks.refuseInside();
    Allocation texels = object.lifetime.allocation;
    try (NativeHandle.Use loaded = module.use();
        NativeHandle.Use open = texels.handle().use()) {
      Allocation replaced;
      synchronized (this) {
        binder.bind(loaded.value(), name, open.value());
        texels.handle().retain();
        Map<String, Allocation> changed = new HashMap<>(bound);
        replaced = changed.put(name, texels);
        bound = changed;
      }
      if (replaced != null) {
        replaced.handle().leave();
      }
    }
  }

  /** Precedes a launch. */
  void usedIn(StreamState stream) throws CudaException {
    if (!bound.isEmpty()) {
      stream.refuseInCapture("launch a kernel of a module whose references are bound");
      Callbacks.refuseInside();
      synchronized (this) {
        for (Allocation texels : bound.values()) {
          stream.track(texels);
        }
      }
    }
  }

  /** Follows the release of the module. */
  void release() {
    bound.values().forEach(texels -> texels.handle().leave());
  }
}
