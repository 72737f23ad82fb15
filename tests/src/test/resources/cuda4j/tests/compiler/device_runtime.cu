__global__ void child(int* out, int parent) { out[parent * blockDim.x + threadIdx.x] = 100 * parent + threadIdx.x; }

__global__ void parent(int* out) {
  if (threadIdx.x < 4) child<<<1, 8>>>(out, threadIdx.x);
}

__global__ void __launch_bounds__(512) subject(int* out) {
  __shared__ int tile[300];
  tile[threadIdx.x % 300] = out[threadIdx.x];
  __syncthreads();
  out[threadIdx.x] = tile[out[0] % 300];
}

// Slot 0 collects the status of every call.
__global__ void ask(int* out) {
  if (threadIdx.x != 0) return;
  cudaFuncAttributes attributes;
  int* memory = nullptr;
  int status = cudaGetDevice(&out[1]);
  status |= cudaDeviceGetAttribute(&out[2], cudaDevAttrMultiProcessorCount, out[1]);
  status |= cudaFuncGetAttributes(&attributes, subject);
  out[3] = attributes.numRegs;
  out[4] = attributes.sharedSizeBytes;
  out[5] = attributes.maxThreadsPerBlock;
  status |= cudaOccupancyMaxActiveBlocksPerMultiprocessor(&out[6], subject, 256, 0);
  status |= cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(&out[7], subject, 512, 0, cudaOccupancyDefault);
  status |= cudaMalloc((void**)&memory, 100 * sizeof(int));
  if (memory) {
    volatile int* cells = memory;
    for (int i = 0; i < 100; i++) cells[i] = i;
    for (int i = 0; i < 100; i++) out[8] += cells[i];
    status |= cudaFree(memory);
  }
  out[0] = status;
}
