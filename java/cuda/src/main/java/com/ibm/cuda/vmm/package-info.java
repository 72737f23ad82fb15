/**
 * Virtual memory, where physical memory and addresses are had separately. Most programs want only
 * {@link com.ibm.cuda.vmm.GrowableBuffer}.
 */
@NullMarked
package com.ibm.cuda.vmm;

import org.jspecify.annotations.NullMarked;
