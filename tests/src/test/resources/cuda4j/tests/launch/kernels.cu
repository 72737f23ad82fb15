// The kernels of the launch tests. Those that take structs copy each member out as a double, so
// the compiler's own layout is the judge of ours.
#include <cooperative_groups.h>
#include <cuda_bf16.h>
#include <cuda_fp16.h>

template <class... Values> __device__ void report(double* out, Values... values) {
  ((*out++ = double(values)), ...);
}

struct Padded { signed char tag; double value; short last; };
struct Empty {};
struct alignas(32) Wide { int value; };
struct Span { const float* data; int length; };
struct Nested {
  bool flag;
  float4 wide;
  char3 narrow;
  Padded inner;
  Empty nothing;
  __half small;
  float matrix[3];
  alignas(8) unsigned short letter;
  Span spans[2];
};

__global__ void flags(double* out, bool first, bool second, int third) { report(out, first, second, third); }

__global__ void reals(double* out, float first, double second) { report(out, first, second); }

__global__ void halves(double* out, __half a, __nv_bfloat16 b, __half2 c, __nv_bfloat162 d) {
  report(out, float(a), float(b), float(c.x), float(c.y), float(d.x), float(d.y));
}

__global__ void narrow(const float* in, __half* halves, __nv_bfloat16* bfloats, int n) {
  for (int i = threadIdx.x; i < n; i += blockDim.x) {
    halves[i] = __float2half_rn(in[i]);
    bfloats[i] = __float2bfloat16_rn(in[i]);
  }
}

__global__ void vector(double* out, int4 v, signed char after) { report(out, v.x, v.y, v.z, v.w, after); }

__global__ void padded(double* out, signed char before, Padded p, int after) {
  report(out, before, p.tag, p.value, p.last, after);
}

__global__ void wide(double* out, signed char before, Wide w, signed char after) { report(out, before, w.value, after); }

__global__ void nested(double* out, Nested n) {
  report(out, n.flag, n.wide.x, n.wide.w, n.narrow.z, n.inner.tag, n.inner.value, n.inner.last, float(n.small),
         n.matrix[0], n.matrix[2], n.letter, n.spans[0].data[n.spans[0].length - 1], n.spans[1].data == nullptr);
}

__global__ void last(double* out, Span span) { report(out, span.data[span.length - 1]); }

template <class Vector> struct Between { signed char before; Vector vector; signed char after; };

#define BETWEEN(name, Vector) \
  __global__ void between##name(double* out, Between<Vector> b) { \
    report(out, b.before, float(b.vector.x), float(b.vector.y), b.after); \
  }
#define BETWEEN_EACH(name, type) BETWEEN(name##2, type##2) BETWEEN(name##3, type##3)
BETWEEN_EACH(Byte, char) BETWEEN_EACH(Short, short) BETWEEN_EACH(Int, int) BETWEEN_EACH(Long, longlong)
BETWEEN_EACH(Float, float) BETWEEN_EACH(Double, double)
BETWEEN(Byte4, char4) BETWEEN(Short4, short4) BETWEEN(Int4, int4) BETWEEN(Float4, float4)
BETWEEN(Half2, __half2) BETWEEN(BFloat16x2, __nv_bfloat162)
#if __CUDACC_VER_MAJOR__ >= 13
BETWEEN(Long4, longlong4_16a) BETWEEN(Double4, double4_16a)
#else
BETWEEN(Long4, longlong4) BETWEEN(Double4, double4)
#endif

namespace maths {
template <class T> __global__ void ramp(T* __restrict__ out, T step, unsigned long long n) {
  auto i = blockIdx.x * (unsigned long long)blockDim.x + threadIdx.x;
  if (i < n) out[i] = step * i;
}
template __global__ void ramp(double*, double, unsigned long long);
}

template <class A, class B> struct Pair { A a; B b; };
__global__ void awkward(Pair<int, float*> pair, float (*function)(float, int), const char* const* names) {}

extern "C" __global__ void plain(double* out, float value) { report(out, value); }

__global__ void __launch_bounds__(96) bounded() {}

// Uses both ends of its dynamic shared memory, beside a little static.
__global__ void relay(double* out, int bytes) {
  extern __shared__ volatile unsigned char dynamic[];
  __shared__ volatile int fixed[16];
  if (threadIdx.x == 0) {
    fixed[15] = bytes;
    dynamic[0] = 3;
    dynamic[bytes - 1] = 4;
    report(out, fixed[15], dynamic[0], dynamic[bytes - 1]);
  }
}

// In each round every thread takes its value from a thread of another block.
__global__ void rotate(int* values, int rounds) {
  auto grid = cooperative_groups::this_grid();
  int self = grid.thread_rank(), value = self;
  for (int round = 0; round < rounds; round++) {
    values[self] = value;
    grid.sync();
    value = values[(self + blockDim.x) % grid.size()];
    grid.sync();
  }
  values[self] = value;
}

#if __CUDA_ARCH__ >= 900 && !defined(WITHOUT_CLUSTERS)
// Each block reads the shared memory of the next in its cluster.
__device__ void readNeighbour(double* out) {
  __shared__ int own;
  auto cluster = cooperative_groups::this_cluster();
  own = blockIdx.x;
  cluster.sync();
  int theirs = *cluster.map_shared_rank(&own, (cluster.block_rank() + 1) % cluster.num_blocks());
  cluster.sync();
  if (out) out[blockIdx.x] = theirs;
}

__global__ void neighbours(double* out) { readNeighbour(out); }
__global__ void __cluster_dims__(4) fours(double* out) { readNeighbour(out); }
#endif
