package cuda4j.tests.support;

import java.lang.annotation.ElementType;
import java.lang.annotation.Inherited;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import org.junit.jupiter.api.extension.ExtendWith;

/**
 * Marks a class or method that needs a device of either kind. It is skipped, with the library's
 * reason, where there is none, and a {@code CudaDevice} parameter receives device 0. A method still
 * needs its own {@code @Test} or {@code @ParameterizedTest}.
 */
@Target({ElementType.TYPE, ElementType.METHOD})
@Retention(RetentionPolicy.RUNTIME)
@Inherited
@ExtendWith(DeviceExtension.class)
public @interface DeviceTest {}
