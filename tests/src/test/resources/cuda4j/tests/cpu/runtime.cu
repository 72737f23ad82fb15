// Kernels that call the device's C library.

extern "C" __global__ void printEverything(int *results) {
  const char *volatile word = "text";
  results[0] = printf("%d %i %u %x %X %o %c %%\n", -5, 6, -1, 255, 255, 8, 'A');
  printf("[%5d] [%-5d] [%05d] [%+d] [% d] [%.3d] [%#x] [%#o]\n", 42, 42, -42, 42, 42, 7, 255, 8);
  printf("%lld %llu %llx %hd %ld\n", -1ll << 40, ~0ull, 1ull << 63, 70000, 1l << 33);
  printf("%f %.2f %10.3f %e %.1E %g %g %G\n", 1.5f, 2.675, -3.14159, 12345.678, 0.00012, 100000.0, 1e6, 1e-5);
  printf("%f %f %.0f %#.0f %a\n", 1 / (results[1] * 1.0), -0.0, 2.5, 3.0, 1.5);
  printf("[%s] [%8s] [%-8s] [%.2s] %p\n", word, word, word, word, (void *)0x1234);
  results[1] = printf("no arguments\n");
}

extern "C" __global__ void printThread() { printf("block %d, thread %d\n", blockIdx.x, threadIdx.x); }

extern "C" __global__ void assertPositive(int value) { assert(value > 0); }

extern "C" __global__ void trapNow() { __trap(); }

__device__ int *kept;

// The heap is 8 MiB, and what a kernel takes from it outlasts the kernel.
extern "C" __global__ void allocate(int *results) {
  void *volatile tooLarge = malloc(64 << 20);
  results[0] = tooLarge == nullptr;
  kept = (int *)malloc(1 << 20);
  results[1] = (size_t)kept % 16;
  kept[1000] = 77;
  free(tooLarge);
}

extern "C" __global__ void release(int *results) {
  results[2] = kept[1000];
  free(kept);
  for (int round = 0; round < 40; round++) {
    void *volatile block = malloc(1 << 20);
    results[3] += block != nullptr;
    free(block);
  }
}
