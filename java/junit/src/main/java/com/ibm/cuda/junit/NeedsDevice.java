package com.ibm.cuda.junit;

import com.ibm.cuda.DeviceFeature;
import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Inherited;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * A {@link DeviceTest} that is skipped unless the device has all that is listed. What a class needs
 * adds to what its methods need.
 */
@Target({ElementType.TYPE, ElementType.METHOD})
@Retention(RetentionPolicy.RUNTIME)
@Documented
@Inherited
@DeviceTest
public @interface NeedsDevice {
  /** {@return the features that the device must have} */
  DeviceFeature[] features() default {};

  /** {@return the lowest compute capability, such as 90 for 9.0} */
  int capability() default 0;

  /** {@return the oldest driver, by its CUDA version, such as 12040 for 12.4} */
  int driverVersion() default 0;

  /** {@return how many devices there must be} */
  int count() default 1;
}
