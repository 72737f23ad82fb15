__device__ int calls;
__device__ __managed__ int everywhere = 100;

namespace tools {
__global__ void count(int* out, int step) { *out = calls += step; }
}

extern "C" __global__ void share(int* out) { *out = ++everywhere; }

extern "C" __global__ void slow(int* out, int steps) {
  for (int i = 0; i < steps; i++) atomicAdd(&calls, 1);
  *out = atomicAdd(&calls, 0);
}
