struct alignas(64) TensorMap {
  unsigned long long opaque[16];
};

// Swizzle patterns repeat every 1024 bytes of shared memory.
__shared__ alignas(1024) float tile[4096];
__shared__ unsigned long long barrier;

__device__ unsigned shared(const void *pointer) { return (unsigned)__cvta_generic_to_shared(pointer); }

// Has the first thread start a copy into the tile, and all wait for it. One of the wrong size is given up on.
template <class Start> __device__ void load(int floats, Start start) {
  if (threadIdx.x == 0) {
    asm volatile("mbarrier.init.shared.b64 [%0], 1;" ::"r"(shared(&barrier)) : "memory");
    asm volatile("fence.proxy.async;" ::: "memory");
    asm volatile("mbarrier.arrive.expect_tx.shared.b64 _, [%0], %1;" ::"r"(shared(&barrier)), "r"(4 * floats) : "memory");
    start();
  }
  __syncthreads();
  int done = 0;
  for (long long end = clock64() + 500000000; !done && clock64() < end;) {
    asm volatile("{ .reg .pred p; mbarrier.try_wait.parity.shared.b64 p, [%1], 0; selp.s32 %0, 1, 0, p; }"
                 : "=r"(done) : "r"(shared(&barrier)) : "memory");
  }
}

__device__ void loadBox(const TensorMap &map, int x, int y, int floats) {
  load(floats, [&] {
    asm volatile("cp.async.bulk.tensor.2d.shared::cluster.global.mbarrier::complete_tx::bytes [%0], [%1, {%2, %3}], [%4];"
                 ::"r"(shared(tile)), "l"(&map), "r"(x), "r"(y), "r"(shared(&barrier)) : "memory");
  });
}

__device__ void report(int floats, float *out) {
  for (int i = threadIdx.x; i < floats; i += blockDim.x) out[i] = tile[i];
}

extern "C" __global__ void box(const __grid_constant__ TensorMap map, int x, int y, int floats, float *out) {
  loadBox(map, x, y, floats);
  report(floats, out);
}

extern "C" __global__ void volume(const __grid_constant__ TensorMap map, int x, int y, int z, int floats, float *out) {
  load(floats, [&] {
    asm volatile("cp.async.bulk.tensor.3d.shared::cluster.global.mbarrier::complete_tx::bytes [%0], [%1, {%2, %3, %4}], [%5];"
                 ::"r"(shared(tile)), "l"(&map), "r"(x), "r"(y), "r"(z), "r"(shared(&barrier)) : "memory");
  });
  report(floats, out);
}

// Loads what one tap of a filter sees at each of its positions, the first of which is (-1, -1).
extern "C" __global__ void columns(const __grid_constant__ TensorMap map, short tapX, short tapY, int floats, float *out) {
  load(floats, [&] {
    asm volatile("cp.async.bulk.tensor.4d.shared::cluster.global.im2col.mbarrier::complete_tx::bytes"
                 " [%0], [%1, {%2, %3, %3, %2}], [%4], {%5, %6};"
                 ::"r"(shared(tile)), "l"(&map), "r"(0), "r"(-1), "r"(shared(&barrier)), "h"(tapX), "h"(tapY) : "memory");
  });
  report(floats, out);
}

struct Job {
  int width, height;
  TensorMap from, to;
};

// Each block doubles one tile on its way from one tensor to another.
extern "C" __global__ void doubleTiles(const __grid_constant__ Job job) {
  int x = blockIdx.x * job.width, y = blockIdx.y * job.height, floats = job.width * job.height;
  loadBox(job.from, x, y, floats);
  for (int i = threadIdx.x; i < floats; i += blockDim.x) tile[i] *= 2;
  asm volatile("fence.proxy.async;" ::: "memory");
  __syncthreads();
  if (threadIdx.x == 0) {
    asm volatile("cp.async.bulk.tensor.2d.global.shared::cta.bulk_group [%0, {%1, %2}], [%3];"
                 "cp.async.bulk.commit_group; cp.async.bulk.wait_group 0;"
                 ::"l"(&job.to), "r"(x), "r"(y), "r"(shared(tile)) : "memory");
  }
}
