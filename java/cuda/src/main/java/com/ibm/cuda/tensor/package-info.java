/** Tensor maps, by which kernels on Hopper and later GPUs copy tiles in bulk. */
@NullMarked
package com.ibm.cuda.tensor;

import org.jspecify.annotations.NullMarked;
