// Linear algebra, stencils and simulation, in every floating-point type.

#include <cuda_bf16.h>
#include <cuda_fp16.h>

constexpr int TILE = 16;

__device__ int globalIndex() { return blockIdx.x * blockDim.x + threadIdx.x; }

extern "C" __global__ void tiledProduct(const float *a, const float *b, float *c, int rows, int inner, int columns) {
  __shared__ float tileA[TILE][TILE], tileB[TILE][TILE + 1];
  int x = threadIdx.x, y = threadIdx.y, row = blockIdx.y * TILE + y, column = blockIdx.x * TILE + x;
  float sum = 0;
  for (int start = 0; start < inner; start += TILE) {
    tileA[y][x] = row < rows && start + x < inner ? a[row * inner + start + x] : 0;
    tileB[y][x] = column < columns && start + y < inner ? b[(start + y) * columns + column] : 0;
    __syncthreads();
#pragma unroll
    for (int k = 0; k < TILE; k++) sum = fmaf(tileA[y][k], tileB[k][x], sum);
    __syncthreads();
  }
  if (row < rows && column < columns) c[row * columns + column] = sum;
}

extern "C" __global__ void quantisedProduct(const int4 *matrix, const int4 *vector, int chunks, int *result) {
  int sum = 0;
  for (int i = 0; i < chunks; i++) {
    int4 m = __ldg(&matrix[globalIndex() * chunks + i]), v = vector[i];
    sum = __dp4a(m.x, v.x, __dp4a(m.y, v.y, __dp4a(m.z, v.z, __dp4a(m.w, v.w, sum))));
  }
  result[globalIndex()] = sum;
}

extern "C" __global__ void sparseProduct(const int *rowStarts, const int *columns, const double *values,
                                         const double *vector, double *result) {
  double sum = 0;
  for (int i = rowStarts[globalIndex()]; i < rowStarts[globalIndex() + 1]; i++) sum += values[i] * vector[columns[i]];
  result[globalIndex()] = sum;
}

extern "C" __global__ void heatStep(const double *before, double *after, int n, double rate) {
  int x = globalIndex(), y = blockIdx.y * blockDim.y + threadIdx.y, z = blockIdx.z * blockDim.z + threadIdx.z;
  if (min(x, min(y, z)) < 1 || max(x, max(y, z)) >= n - 1) return;
  const double *at = before + (z * n + y) * n + x;
  after[at - before] = *at + rate * (at[-1] + at[1] + at[-n] + at[n] + at[-n * n] + at[n * n] - 6 * *at);
}

__constant__ float TAPS[5] = {0.0625f, -0.25f, 0.7f, 0.3f, 0.1f};

extern "C" __global__ void convolve(const float *signal, int count, float *result) {
  extern __shared__ float window[];
  for (int i = threadIdx.x; i < blockDim.x + 4; i += blockDim.x) {
    window[i] = signal[min(max(int(blockIdx.x * blockDim.x) + i - 2, 0), count - 1)];
  }
  __syncthreads();
  float sum = 0;
  for (int tap = 0; tap < 5; tap++) sum += TAPS[tap] * window[threadIdx.x + tap];
  if (globalIndex() < count) result[globalIndex()] = sum;
}

// A body is its position and, in w, its mass.
extern "C" __global__ void gravity(const float4 *bodies, float3 *accelerations) {
  __shared__ float4 tile[64];
  float4 self = bodies[globalIndex()];
  float3 sum = {0, 0, 0};
  for (int start = 0; start < gridDim.x * 64; start += 64) {
    tile[threadIdx.x] = bodies[start + threadIdx.x];
    __syncthreads();
    for (const float4 &other : tile) {
      float dx = other.x - self.x, dy = other.y - self.y, dz = other.z - self.z;
      float square = dx * dx + dy * dy + dz * dz + 0.01f;
      float pull = other.w / (square * sqrtf(square));
      sum = {sum.x + dx * pull, sum.y + dy * pull, sum.z + dz * pull};
    }
    __syncthreads();
  }
  accelerations[globalIndex()] = sum;
}

extern "C" __global__ void mandelbrot(int *escapeTimes) {
  double re = threadIdx.x * (2.5 / blockDim.x) - 2, im = blockIdx.x * (1.25 / gridDim.x), x = 0, y = 0;
  int time = 0;
  for (; time < 200 && x * x + y * y <= 4; time++) {
    double next = x * x - y * y + re;
    y = 2 * x * y + im;
    x = next;
  }
  escapeTimes[globalIndex()] = time;
}

// A 256-point transform by 128 threads.
extern "C" __global__ void fourier(double2 *points) {
  __shared__ double2 work[256];
  for (int i = threadIdx.x; i < 256; i += 128) work[__brev(i) >> 24] = points[i];
  for (int half = 1; half < 256; half *= 2) {
    __syncthreads();
    int k = threadIdx.x % half, at = (threadIdx.x - k) * 2 + k;
    double sine, cosine;
    sincospi(-double(k) / half, &sine, &cosine);
    double2 a = work[at], b = work[at + half], turned = {b.x * cosine - b.y * sine, b.x * sine + b.y * cosine};
    work[at] = {a.x + turned.x, a.y + turned.y};
    work[at + half] = {a.x - turned.x, a.y - turned.y};
  }
  __syncthreads();
  for (int i = threadIdx.x; i < 256; i += 128) points[i] = work[i];
}

// The floats just below and above a * b / c.
extern "C" __global__ void intervalQuotient(const float *a, const float *b, const float *c, float2 *bounds) {
  int i = globalIndex();
  double product = double(a[i]) * b[i];
  bounds[i] = {__double2float_rd(__ddiv_rd(product, c[i])), __double2float_ru(__ddiv_ru(product, c[i]))};
}

extern "C" __global__ void halfAxpy(float scale, const float2 *x, float2 *y) {
  int i = globalIndex();
  y[i] = __half22float2(__hfma2(__float2half2_rn(scale), __float22half2_rn(x[i]), __float22half2_rn(y[i])));
}

extern "C" __global__ void bfloatProductPlusOne(const float *x, float *y) {
  int i = globalIndex();
  y[i] = __bfloat162float(__hadd(__hmul(__float2bfloat16(x[i]), __float2bfloat16(y[i])), __float2bfloat16(1)));
}
