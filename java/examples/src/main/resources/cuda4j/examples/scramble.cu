// Stirs each value some number of times. More rounds make the kernel slower and leave the copies as they are.
__global__ void scramble(const unsigned* in, unsigned* out, int count, int rounds) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= count) return;
  unsigned value = in[i];
  for (int round = 0; round < rounds; round++) value = (value ^ value >> 15) * 0x2c1b3c6du + 1;
  out[i] = value;
}
