package com.ibm.cuda.junit;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Inherited;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import org.junit.jupiter.api.extension.ExtendWith;

/**
 * Marks a test class or method that needs a device of either kind. A method still needs its own
 * {@code @Test}.
 *
 * <ul>
 *   <li>A {@code CudaDevice} parameter receives the device of this JVM.
 *   <li>A {@code CudaStream} parameter receives a stream on it, which is closed after the test. A
 *       test and its {@code @BeforeEach} and {@code @AfterEach} methods get the same one.
 *   <li>The test is skipped, with the reason, where there is no device.
 *   <li>It fails if it leaves a resource open, unless it is marked {@link MayLeak}.
 *   <li>It fails if work that it queued faults, even if it never waited for that work. Later tests
 *       are then skipped, naming this one.
 * </ul>
 */
@Target({ElementType.TYPE, ElementType.METHOD})
@Retention(RetentionPolicy.RUNTIME)
@Documented
@Inherited
@ExtendWith({DeviceNeeds.class, DeviceExtension.class})
public @interface DeviceTest {}
