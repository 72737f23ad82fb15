// Counts each byte value. A block counts in shared memory, and then adds its counts to the total.
__global__ void histogram(const unsigned char* data, int length, int* counts) {
  __shared__ int local[256];
  for (int bin = threadIdx.x; bin < 256; bin += blockDim.x) local[bin] = 0;
  __syncthreads();

  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < length) atomicAdd(&local[data[i]], 1);
  __syncthreads();

  for (int bin = threadIdx.x; bin < 256; bin += blockDim.x) atomicAdd(&counts[bin], local[bin]);
}
