#pragma once
// libcu++ declares the types and their limits globally, so its own headers agree with this one.
#include <cuda/std/cstdint>
#include <stddef.h>
#define CUDA4J_WIDTH(bits)                                                            \
  using ::int##bits##_t; using ::int_fast##bits##_t; using ::int_least##bits##_t;     \
  using ::uint##bits##_t; using ::uint_fast##bits##_t; using ::uint_least##bits##_t;
namespace std {
CUDA4J_WIDTH(8) CUDA4J_WIDTH(16) CUDA4J_WIDTH(32) CUDA4J_WIDTH(64)
using ::intmax_t; using ::intptr_t; using ::uintmax_t; using ::uintptr_t;
}
#undef CUDA4J_WIDTH
