package com.ibm.cuda.internal;

import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;

/** The way from one subpackage to the native objects that another's classes own. */
public final class Owners {
  private static final Map<Class<?>, Function<Object, NativeHandle>> HANDLES =
      new ConcurrentHashMap<>();

  private Owners() {}

  /**
   * Opens a class up, from its static initializer.
   *
   * @param <T> the class's type
   * @param type a final class
   * @param handle how to get an instance's handle
   */
  public static <T> void declare(Class<T> type, Function<T, NativeHandle> handle) {
    HANDLES.put(type, handle.compose(type::cast));
  }

  /**
   * Opens an object up.
   *
   * @param owner an instance of a declared class
   * @return its handle
   */
  public static NativeHandle handleOf(Object owner) {
    return Objects.requireNonNull(HANDLES.get(owner.getClass())).apply(owner);
  }
}
