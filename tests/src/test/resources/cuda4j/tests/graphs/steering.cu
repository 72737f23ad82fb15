__global__ void set_if_positive(cudaGraphConditionalHandle condition, const int *value) {
  cudaGraphSetConditional(condition, *value > 0);
}

// state is {n, steps}. Takes one step of the Collatz sequence, and asks for another until n is 1.
__global__ void collatz(cudaGraphConditionalHandle again, int *state) {
  state[0] = state[0] % 2 == 0 ? state[0] / 2 : 3 * state[0] + 1;
  state[1]++;
  cudaGraphSetConditional(again, state[0] != 1);
}
