package com.ibm.cuda.types;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/** Raises the alignment of a record or of one component, as {@code alignas} does in C++. */
@Documented
@Retention(RetentionPolicy.RUNTIME)
@Target({ElementType.TYPE, ElementType.RECORD_COMPONENT})
public @interface Aligned {
  /** {@return the alignment in bytes, a power of two} */
  int value();
}
