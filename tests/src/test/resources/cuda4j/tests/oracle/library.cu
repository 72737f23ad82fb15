// Kernels built from cooperative groups, CUB and libcu++. Blocks have 128 threads.

#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>
#include <cooperative_groups/scan.h>
#include <cub/block/block_load.cuh>
#include <cub/block/block_radix_sort.cuh>
#include <cub/block/block_reduce.cuh>
#include <cub/block/block_scan.cuh>
#include <cub/block/block_store.cuh>
#include <cub/warp/warp_reduce.cuh>
#include <cub/warp/warp_scan.cuh>
#include <cuda/atomic>

namespace cg = cooperative_groups;

constexpr int BLOCK = 128, ITEMS = 4;

__device__ int globalIndex() { return blockIdx.x * blockDim.x + threadIdx.x; }

extern "C" __global__ void tileSumAndScan(const int *values, int *sums, int *prefixes) {
  auto tile = cg::tiled_partition<8>(cg::this_thread_block());
  sums[globalIndex()] = cg::reduce(tile, values[globalIndex()], cg::plus<int>());
  prefixes[globalIndex()] = cg::inclusive_scan(tile, values[globalIndex()]);
}

// A tile of two warps.
extern "C" __global__ void wideTileMax(int *values) {
  __shared__ cg::block_tile_memory<BLOCK> memory;
  auto tile = cg::tiled_partition<64>(cg::this_thread_block(memory));
  values[globalIndex()] = cg::reduce(tile, values[globalIndex()], cg::greater<int>());
}

extern "C" __global__ void sumByLabel(const int *labels, int *values) {
  auto warp = cg::tiled_partition<32>(cg::this_thread_block());
  cg::coalesced_group same = cg::labeled_partition(warp, labels[globalIndex()]);
  values[globalIndex()] = cg::reduce(same, values[globalIndex()], cg::plus<int>());
}

// Whichever threads arrive together take their tickets in one step.
extern "C" __global__ void ticketsForOdd(int *values, int *next) {
  if (values[globalIndex()] % 2 == 0) {
    values[globalIndex()] = -1;
    return;
  }
  cg::coalesced_group together = cg::coalesced_threads();
  int first = 0;
  if (together.thread_rank() == 0) {
    first = cuda::atomic_ref<int, cuda::thread_scope_device>(*next).fetch_add(together.size());
  }
  values[globalIndex()] = together.shfl(first, 0) + together.thread_rank();
}

extern "C" __global__ void cubBlockSum(const long long *values, int count, long long *sum) {
  using Reduce = cub::BlockReduce<long long, BLOCK>;
  __shared__ Reduce::TempStorage storage;
  long long total = Reduce(storage).Sum(threadIdx.x < count ? values[threadIdx.x] : 0, count);
  if (threadIdx.x == 0) *sum = total;
}

extern "C" __global__ void cubBlockScan(int *values) {
  using Load = cub::BlockLoad<int, BLOCK, ITEMS, cub::BLOCK_LOAD_WARP_TRANSPOSE>;
  using Scan = cub::BlockScan<int, BLOCK>;
  using Store = cub::BlockStore<int, BLOCK, ITEMS, cub::BLOCK_STORE_VECTORIZE>;
  __shared__ union {
    Load::TempStorage load;
    Scan::TempStorage scan;
  } storage;
  int items[ITEMS];
  Load(storage.load).Load(values, items);
  __syncthreads();
  Scan(storage.scan).InclusiveSum(items, items);
  Store().Store(values, items);
}

extern "C" __global__ void cubRadixSort(float *keys, int *origins) {
  using Sort = cub::BlockRadixSort<float, BLOCK, ITEMS, int>;
  __shared__ Sort::TempStorage storage;
  float mine[ITEMS];
  int from[ITEMS];
  for (int i = 0; i < ITEMS; i++) mine[i] = keys[from[i] = threadIdx.x * ITEMS + i];
  Sort(storage).SortBlockedToStriped(mine, from);
  cub::StoreDirectStriped<BLOCK>(threadIdx.x, keys, mine);
  cub::StoreDirectStriped<BLOCK>(threadIdx.x, origins, from);
}

extern "C" __global__ void cubWarpScanAndSegments(const int *values, const int *heads, int *prefixes, int *segments) {
  using Scan = cub::WarpScan<int, 16>;
  using Reduce = cub::WarpReduce<int>;
  __shared__ Scan::TempStorage scans[BLOCK / 16];
  __shared__ Reduce::TempStorage reductions[BLOCK / 32];
  int t = threadIdx.x;
  Scan(scans[t / 16]).ExclusiveSum(values[t], prefixes[t]);
  segments[t] = Reduce(reductions[t / 32]).HeadSegmentedSum(values[t], heads[t]);
}
