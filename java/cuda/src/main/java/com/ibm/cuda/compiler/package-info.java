/**
 * Compiles CUDA C++ at run time, with NVIDIA's NVRTC and nvJitLink. Start at {@link
 * com.ibm.cuda.compiler.CudaCompiler}. Every type here is immutable and safe to share among
 * threads.
 */
@NullMarked
package com.ibm.cuda.compiler;

import org.jspecify.annotations.NullMarked;
