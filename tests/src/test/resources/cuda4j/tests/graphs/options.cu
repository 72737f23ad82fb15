__global__ void fire(cudaGraphExec_t graph, const int* wanted) {
  if (*wanted) cudaGraphLaunch(graph, cudaStreamGraphFireAndForget);
}

// Each block takes a ticket as it starts, and then holds its multiprocessor for a while.
__global__ void queue_up(unsigned* next, unsigned* tickets, long long cycles) {
  if (threadIdx.x == 0) tickets[blockIdx.x] = atomicAdd(next, 1);
  for (long long start = clock64(); clock64() - start < cycles;) {
  }
}
