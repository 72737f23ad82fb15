package com.ibm.cuda.junit;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Inherited;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import org.junit.jupiter.api.Tag;

/** A {@link DeviceTest} that is skipped on the CPU device, and tagged {@code gpu}. */
@Target({ElementType.TYPE, ElementType.METHOD})
@Retention(RetentionPolicy.RUNTIME)
@Documented
@Inherited
@Tag("gpu")
@DeviceTest
public @interface NeedsGpu {
  /** {@return what the test needs that only a GPU has, to be shown when it is skipped} */
  String value() default "";
}
