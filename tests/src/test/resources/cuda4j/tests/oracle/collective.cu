// Reductions, scans, histograms and sorts. Blocks have 256 threads.

constexpr int BLOCK = 256;
constexpr unsigned EVERY_LANE = 0xffffffff;

__device__ int globalIndex() { return blockIdx.x * blockDim.x + threadIdx.x; }

extern "C" __global__ void treeSum(const float *values, int count, float *blockSums) {
  extern __shared__ float partial[];
  partial[threadIdx.x] = globalIndex() < count ? values[globalIndex()] : 0;
  for (int stride = blockDim.x / 2; stride > 0; stride /= 2) {
    __syncthreads();
    if (threadIdx.x < stride) partial[threadIdx.x] += partial[threadIdx.x + stride];
  }
  if (threadIdx.x == 0) blockSums[blockIdx.x] = partial[0];
}

extern "C" __global__ void shuffleSum(const int *values, int count, unsigned long long *total) {
  long long sum = 0;
  for (int i = globalIndex(); i < count; i += gridDim.x * blockDim.x) sum += values[i];
  for (int distance = 16; distance > 0; distance /= 2) sum += __shfl_down_sync(EVERY_LANE, sum, distance);
  if (threadIdx.x % 32 == 0) atomicAdd(total, sum);
}

__device__ unsigned blocksDone = 0;

// The last block to finish combines what the others found.
extern "C" __global__ void lastBlockMax(const int *values, volatile int *blockMaxima, int *result) {
  __shared__ int best;
  if (threadIdx.x == 0) best = values[globalIndex()];
  __syncthreads();
  atomicMax(&best, values[globalIndex()]);
  __syncthreads();
  bool last = false;
  if (threadIdx.x == 0) {
    blockMaxima[blockIdx.x] = best;
    __threadfence();
    last = atomicInc(&blocksDone, gridDim.x - 1) == gridDim.x - 1;
  }
  if (__syncthreads_or(last) && threadIdx.x < gridDim.x) atomicMax(result, blockMaxima[threadIdx.x]);
}

// Blelloch's exclusive scan of two values a thread.
extern "C" __global__ void workEfficientScan(int *values) {
  __shared__ int tree[2 * BLOCK];
  int2 *pairs = reinterpret_cast<int2 *>(values) + globalIndex();
  int t = threadIdx.x;
  tree[2 * t] = pairs->x;
  tree[2 * t + 1] = pairs->y;
  for (int step = 1; step <= BLOCK; step *= 2) {
    __syncthreads();
    int right = (2 * t + 2) * step - 1;
    if (right < 2 * BLOCK) tree[right] += tree[right - step];
  }
  if (t == 0) tree[2 * BLOCK - 1] = 0;
  for (int step = BLOCK; step >= 1; step /= 2) {
    __syncthreads();
    int right = (2 * t + 2) * step - 1;
    if (right < 2 * BLOCK) {
      int left = tree[right - step];
      tree[right - step] = tree[right];
      tree[right] += left;
    }
  }
  __syncthreads();
  *pairs = make_int2(tree[2 * t], tree[2 * t + 1]);
}

__device__ int blockInclusiveSum(int value) {
  __shared__ int warpTotals[BLOCK / 32];
  for (int distance = 1; distance < 32; distance *= 2) {
    int below = __shfl_up_sync(EVERY_LANE, value, distance);
    if (threadIdx.x % 32 >= distance) value += below;
  }
  __syncthreads();
  if (threadIdx.x % 32 == 31) warpTotals[threadIdx.x / 32] = value;
  __syncthreads();
  for (int warp = 0; warp < threadIdx.x / 32; warp++) value += warpTotals[warp];
  return value;
}

// One pass: each block spins until the one before it has published its running total, plus one.
extern "C" __global__ void chainedScan(int *values, int *nextTile, volatile int *totals) {
  __shared__ int tile, carry;
  if (threadIdx.x == 0) tile = atomicAdd(nextTile, 1);
  __syncthreads();
  int index = tile * BLOCK + threadIdx.x;
  int sum = blockInclusiveSum(values[index]);
  if (threadIdx.x == BLOCK - 1) {
    int before = 1;
    while (tile > 0 && (before = totals[tile - 1]) == 0) {
    }
    totals[tile] = before + sum;
    carry = before - 1;
  }
  __syncthreads();
  values[index] = carry + sum;
}

extern "C" __global__ void keepMultiplesOfThree(const int *values, int count, int *kept, int *keptCount) {
  int i = globalIndex(), lane = threadIdx.x % 32;
  bool keep = i < count && values[i] % 3 == 0;
  unsigned keepers = __ballot_sync(EVERY_LANE, keep);
  if (!keep) return;
  int leader = __ffs(keepers) - 1, base = 0;
  if (lane == leader) base = atomicAdd(keptCount, __popc(keepers));
  kept[__shfl_sync(keepers, base, leader) + __popc(keepers & ((1u << lane) - 1))] = values[i];
}

extern "C" __global__ void byteHistogram(const uchar4 *bytes, int quads, int *bins) {
  __shared__ int counts[256];
  counts[threadIdx.x] = 0;
  __syncthreads();
  for (int i = globalIndex(); i < quads; i += gridDim.x * blockDim.x) {
    uchar4 quad = bytes[i];
    atomicAdd(&counts[quad.x], 1);
    atomicAdd(&counts[quad.y], 1);
    atomicAdd(&counts[quad.z], 1);
    atomicAdd(&counts[quad.w], 1);
  }
  __syncthreads();
  atomicAdd(&bins[threadIdx.x], counts[threadIdx.x]);
}

// Lanes with the same key elect one of them to add for all.
extern "C" __global__ void matchHistogram(const int *keys, int *bins) {
  int key = keys[globalIndex()];
  unsigned peers = __match_any_sync(EVERY_LANE, key);
  if (threadIdx.x % 32 == 31 - __clz(peers)) atomicAdd(&bins[key], __popc(peers));
}

extern "C" __global__ void bitonicSort(float *values) {
  __shared__ float tile[BLOCK];
  int t = threadIdx.x;
  tile[t] = values[globalIndex()];
  for (int run = 2; run <= BLOCK; run *= 2) {
    for (int distance = run / 2; distance > 0; distance /= 2) {
      __syncthreads();
      int other = t ^ distance;
      if (other > t) {
        float a = tile[t], b = tile[other];
        if ((a > b) == ((t & run) == 0)) tile[t] = b, tile[other] = a;
      }
    }
  }
  __syncthreads();
  values[globalIndex()] = tile[t];
}

extern "C" __global__ void radixSort(unsigned short *keys) {
  __shared__ unsigned short tile[BLOCK];
  unsigned short key = keys[globalIndex()];
  for (int bit = 0; bit < 16; bit++) {
    int one = key >> bit & 1;
    int zeros = __syncthreads_count(!one), onesSoFar = blockInclusiveSum(one);
    tile[one ? zeros + onesSoFar - 1 : threadIdx.x - onesSoFar] = key;
    __syncthreads();
    key = tile[threadIdx.x];
  }
  keys[globalIndex()] = key;
}

// Each element finds its place by a binary search of the other list.
extern "C" __global__ void mergeByRank(const long long *__restrict__ a, const long long *__restrict__ b, int count,
                                       long long *merged) {
  int i = globalIndex();
  if (i >= count) return;
  bool second = blockIdx.y;
  long long key = (second ? b : a)[i];
  const long long *other = second ? a : b;
  int low = 0, high = count;
  while (low < high) {
    int middle = (low + high) / 2;
    if (other[middle] < key || (second && other[middle] == key)) low = middle + 1;
    else high = middle;
  }
  merged[i + low] = key;
}
