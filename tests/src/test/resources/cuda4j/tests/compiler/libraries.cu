#include <cooperative_groups.h>
#include <cub/block/block_reduce.cuh>
#include <cuda/std/array>
#include <cuda_bf16.h>
#include <cuda_fp16.h>

__global__ void halves(int* out) {
  __half half = __float2half(2049.0f + threadIdx.x);
  __nv_bfloat16 brain = __float2bfloat16(257.0f + threadIdx.x);
  out[threadIdx.x] = int(__half2float(half)) * 1000 + int(__bfloat162float(brain));
}

__global__ void neighbours(int* out) {
  auto tile = cooperative_groups::tiled_partition<4>(cooperative_groups::this_thread_block());
  cuda::std::array<int, 2> values{int(threadIdx.x), 100};
  out[threadIdx.x] = tile.shfl(values[0], 3) + values.back();
}

template <int Threads>
__global__ void sum(int* out) {
  using Reduce = cub::BlockReduce<int, Threads>;
  __shared__ typename Reduce::TempStorage storage;
  int total = Reduce(storage).Sum(int(threadIdx.x * threadIdx.x));
  if (threadIdx.x == 0) *out = total;
}
