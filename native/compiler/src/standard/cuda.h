#pragma once
// The real header declares the host's driver API, which NVRTC rejects. Kernels include it out of habit.
#include <stdint.h>
#include <stdlib.h>
#define CUDA_VERSION (__CUDACC_VER_MAJOR__ * 1000 + __CUDACC_VER_MINOR__ * 10)
