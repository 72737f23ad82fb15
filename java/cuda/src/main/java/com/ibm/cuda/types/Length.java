package com.ibm.cuda.types;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Makes a record's array a fixed array inside the struct: {@code @Length(9) float[] m} is {@code
 * float m[9]}.
 */
@Documented
@Retention(RetentionPolicy.RUNTIME)
@Target(ElementType.RECORD_COMPONENT)
public @interface Length {
  /** {@return how many elements the array must have, at least 1} */
  int value();
}
