/** Shows what a program did with CUDA: its calls, its kernels and copies, and what it holds. */
@org.jspecify.annotations.NullMarked
package com.ibm.cuda.profiling;
