// Kernels with a mistake each, on the line that names the kernel in a comment.
// They get 2 blocks of 64 threads and a buffer of 100 ints, of which only the first, a zero, has been written.

#define KERNEL(name) extern "C" __global__ void name(volatile int *data)

__device__ int table[10];

// The one thread that makes the mistake.
__device__ bool culprit() { return blockIdx.x == 1 && threadIdx.x == 36; }

KERNEL(pastTheEnd) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i <= 100) data[i] = i;  // pastTheEnd
}

KERNEL(beforeTheStart) {
  if (culprit()) data[0] = data[-2];  // beforeTheStart
}

KERNEL(misaligned) {
  if (culprit()) *(volatile int *)((char *)data + data[0] + 2) = 1;  // misaligned
}

KERNEL(nullPointer) {
  if (culprit()) ((volatile int *)(long long)data[0])[3] = 1;  // nullPointer
}

KERNEL(wildPointer) {
  if (culprit()) *(volatile int *)(0x7f0012345678 + data[0]) = 1;  // wildPointer
}

KERNEL(pastAGlobal) {
  if (culprit()) table[data[0] + 10] = 1;  // pastAGlobal
}

KERNEL(pastShared) {
  __shared__ volatile int tile[64], neighbour[64];
  neighbour[threadIdx.x] = 0;
  if (culprit()) tile[data[0] + 64] = 1;  // pastShared
}

KERNEL(pastLocal) {
  volatile int scratch[8];
  if (culprit()) scratch[data[0] + 1000] = 1;  // pastLocal
}

KERNEL(afterFree) {
  if (!culprit()) return;
  volatile int *volatile block = (int *)malloc(24);
  free((void *)block);
  block[1] = 1;  // afterFree
}

KERNEL(twoBarriers) {
  if (blockIdx.x == 0) return;
  if (threadIdx.x < 32) asm volatile("bar.sync 1, 64;");  // twoBarriers
  else asm volatile("bar.sync 2, 64;");
}

KERNEL(race) {
  __shared__ int cell;
  if (blockIdx.x == 0) return;
  if (threadIdx.x % 32 == 4) cell = threadIdx.x;  // race
  __syncthreads();
  if (culprit()) data[0] = cell;
}

KERNEL(unwrittenGlobal) {
  if (culprit()) data[0] = data[7];  // unwrittenGlobal
}

KERNEL(unwrittenShared) {
  __shared__ volatile int tile[64];
  if (culprit()) data[0] = tile[5];  // unwrittenShared
}

KERNEL(failedAssertion) {
  assert(!culprit());  // failedAssertion
}

KERNEL(trapped) {
  if (culprit()) __trap();  // trapped
}

KERNEL(endless) {
  while (culprit() && data[0] == 0) {}  // endless
}

__device__ __noinline__ int descend(volatile int *data) { return data[0] ? 0 : descend(data) * data[0] + 1; }  // bottomless

KERNEL(bottomless) {
  if (culprit()) data[0] = descend(data);
}

// No mistake: barriers and atomics order every access, and everything read was written.
KERNEL(blameless) {
  __shared__ int tile[64], sum;
  tile[threadIdx.x] = threadIdx.x;
  if (threadIdx.x == 0) sum = 0;
  __syncthreads();
  int other = tile[threadIdx.x ^ 1];
  __syncwarp();
  tile[threadIdx.x] = other;
  __syncthreads();
  atomicAdd(&sum, tile[63 - threadIdx.x]);
  __syncthreads();
  if (culprit()) data[0] = sum;
}
