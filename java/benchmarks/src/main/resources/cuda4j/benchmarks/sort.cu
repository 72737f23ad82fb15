#include <cub/block/block_load.cuh>
#include <cub/block/block_radix_sort.cuh>
#include <cub/block/block_store.cuh>

constexpr int THREADS = 128;
constexpr int ITEMS = 8;

// SALT makes each run's code new, so that NVIDIA's own caches cannot warm a cold start.
__device__ long long salt = SALT;

// Sorts one tile of keys in each block.
__global__ void sort(int* keys) {
  using Load = cub::BlockLoad<int, THREADS, ITEMS, cub::BLOCK_LOAD_TRANSPOSE>;
  using Sort = cub::BlockRadixSort<int, THREADS, ITEMS>;
  using Store = cub::BlockStore<int, THREADS, ITEMS, cub::BLOCK_STORE_TRANSPOSE>;
  __shared__ union {
    Load::TempStorage load;
    Sort::TempStorage sort;
    Store::TempStorage store;
  } storage;

  int* tile = keys + blockIdx.x * THREADS * ITEMS;
  int mine[ITEMS];
  Load(storage.load).Load(tile, mine);
  __syncthreads();
  Sort(storage.sort).Sort(mine);
  __syncthreads();
  Store(storage.store).Store(tile, mine);
}
