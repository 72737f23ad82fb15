// One Jacobi sweep over a square plate: each inner point becomes the mean of its four neighbours.
__global__ void sweep(const float* from, float* to, int side) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  int x = i % side, y = i / side;
  if (x > 0 && y > 0 && x < side - 1 && y < side - 1) {
    to[i] = 0.25f * (from[i - 1] + from[i + 1] + from[i - side] + from[i + side]);
  }
}

// The bits of floats that are not negative sort as integers do.
__global__ void greatestChange(const float* a, const float* b, int count, float* change) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < count) atomicMax(reinterpret_cast<int*>(change), __float_as_int(fabsf(a[i] - b[i])));
}
