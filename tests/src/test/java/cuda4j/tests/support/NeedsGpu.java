package cuda4j.tests.support;

import java.lang.annotation.ElementType;
import java.lang.annotation.Inherited;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/** A {@link DeviceTest} that is skipped on the CPU device, and tagged {@code gpu}. */
@Target({ElementType.TYPE, ElementType.METHOD})
@Retention(RetentionPolicy.RUNTIME)
@Inherited
@com.ibm.cuda.junit.NeedsGpu
public @interface NeedsGpu {
  /** What the test needs that only a GPU has. */
  String value() default "";
}
