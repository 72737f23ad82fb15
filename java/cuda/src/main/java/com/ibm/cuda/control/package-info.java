/**
 * Controls how a device and its streams run their work: shares of the multiprocessors, waiting,
 * caching, signals through memory, profiling and core dumps. {@link com.ibm.cuda.CudaDevice#has}
 * tells what a device can do, and {@link com.ibm.cuda.control.DriverFunctions} reaches the
 * functions that cuda4j has no method for.
 */
@NullMarked
package com.ibm.cuda.control;

import org.jspecify.annotations.NullMarked;
