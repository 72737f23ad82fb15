/**
 * Devices, memory, modules, kernels, streams and events.
 *
 * <p>Any object may be used from any thread. Using one that is closed gives {@link
 * IllegalStateException}, and closing it again does nothing. If it is closed while another thread
 * is using it, that use completes first. A null argument gives {@link NullPointerException} unless
 * it is marked nullable.
 */
@NullMarked
package com.ibm.cuda;

import org.jspecify.annotations.NullMarked;
