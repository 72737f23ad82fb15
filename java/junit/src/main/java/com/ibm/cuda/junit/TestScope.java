package com.ibm.cuda.junit;

import com.ibm.cuda.CudaException;
import com.ibm.cuda.CudaStream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.ExtensionContext.Namespace;
import org.junit.jupiter.api.extension.ExtensionContext.Store;

/**
 * The span of one test or class. JUnit closes it last of all, after {@code @AutoClose} fields too.
 */
@SuppressWarnings("deprecation") // Before JUnit 5.13, only a CloseableResource is closed.
final class TestScope implements AutoCloseable, Store.CloseableResource {
  private final String name;
  private final LeakCheck leaks;
  private @Nullable CudaStream stream;

  private TestScope(ExtensionContext context) {
    name =
        context.getRequiredTestClass().getSimpleName()
            + context.getTestMethod().map(method -> "." + method.getName()).orElse("");
    leaks = new LeakCheck(context);
  }

  /** Gives the scope, and begins it if it has not begun. */
  static synchronized TestScope of(ExtensionContext context) {
    // A test would see its class's scope, if each had not a namespace of its own.
    Store store = context.getStore(Namespace.create(TestScope.class, context.getUniqueId()));
    TestScope scope = store.get(TestScope.class, TestScope.class);
    if (scope == null) {
      scope = new TestScope(context);
      store.put(TestScope.class, scope);
    }
    return scope;
  }

  synchronized CudaStream stream() throws CudaException {
    if (stream == null) {
      stream = new CudaStream(DeviceChoice.get());
    }
    return stream;
  }

  @Override
  public synchronized void close() throws CudaException, InterruptedException {
    try (CudaStream ours = stream) {
      DeviceHealth.check(DeviceChoice.get(), name);
    }
    // Nothing can be expected of a test that has lost its device.
    if (DeviceHealth.whyLost().isEmpty()) {
      leaks.finish(name);
    }
  }
}
