/**
 * Tests of kernels, for JUnit 5 and 6. Start with {@link com.ibm.cuda.junit.DeviceTest}.
 *
 * <p>Unless {@code cuda4j.driver} is set, tests take a GPU if there is one and the CPU device if
 * not.
 */
@org.jspecify.annotations.NullMarked
package com.ibm.cuda.junit;
