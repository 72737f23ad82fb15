// Calls, divergence, pointers of every kind, and threads that wait for each other.

__device__ int globalIndex() { return blockIdx.x * blockDim.x + threadIdx.x; }

__device__ __noinline__ int placements(unsigned free, unsigned left, unsigned right) {
  if (!free) return 1;
  int count = 0;
  for (unsigned options = free & ~(left | right); options; options &= options - 1) {
    unsigned queen = options & -options;
    count += placements(free ^ queen, (left | queen) << 1, (right | queen) >> 1);
  }
  return count;
}

// Thread n counts the solutions on a board of side n.
extern "C" __global__ void queens(int *solutions) { solutions[threadIdx.x] = placements((1u << threadIdx.x) - 1, 0, 0); }

__device__ int add(int a, int b) { return a + b; }
__device__ int exclusiveOr(int a, int b) { return a ^ b; }
__device__ int greatestDivisor(int a, int b) { return b ? greatestDivisor(b, a % b) : a; }
__device__ int (*OPERATIONS[])(int, int) = {add, exclusiveOr, greatestDivisor};

extern "C" __global__ void dispatch(const int *choices, int *values) {
  values[globalIndex()] = OPERATIONS[choices[globalIndex()]](values[globalIndex()], 360);
}

struct Shape {
  __device__ virtual ~Shape() {}
  __device__ virtual double area() const = 0;
};

struct Square : Shape {
  float side;
  __device__ Square(float side) : side(side) {}
  __device__ double area() const override { return side * side; }
};

struct Triangle : Shape {
  char base;
  double height;
  __device__ Triangle(char base, double height) : base(base), height(height) {}
  __device__ double area() const override { return base * height / 2; }
};

extern "C" __global__ void virtualAreas(const int *sizes, double *areas) {
  int size = sizes[globalIndex()];
  Shape *volatile shape = size % 2 ? static_cast<Shape *>(new Square(size)) : new Triangle(size, 0.5);
  areas[globalIndex()] = shape->area();
  delete shape;
}

// Every thread runs its own program of 16 steps.
extern "C" __global__ void interpret(const unsigned char *programs, unsigned *results) {
  unsigned value = 1;
  for (int step = 0; step < 16; step++) {
    unsigned char code = programs[globalIndex() * 16 + step];
    switch (code % 10) {
      case 0: value += code; break;
      case 1: value *= 31; break;
      case 2: value = ~value;  // falls through
      case 3: value ^= value >> 3; break;
      case 4: step++; continue;
      case 5: value = __brev(value); break;
      case 6: value /= code; break;
      case 7: if (value % 8 == 0) goto done; break;
      case 8: value = int(value) >> 2; break;
      default: value -= 1000;
    }
  }
done:
  results[globalIndex()] = value;
}

struct Record {
  char tag;
  double weight;
  short history[3];
};

__device__ __noinline__ Record advance(Record record, signed char step) {
  record.history[(record.tag & 0x7f) % 3] += step;
  record.weight *= step;
  record.tag++;
  return record;
}

struct Steps {
  signed char first, second;
  int scale;
};

extern "C" __global__ void structsByValue(Steps steps, double *results) {
  Record record = advance(advance({char(threadIdx.x), 0.25, {1, 2, 3}}, steps.first), steps.second);
  results[threadIdx.x] = record.weight * steps.scale + record.history[0] + 10 * record.history[1] + 100 * record.history[2];
}

__constant__ int PRIMES[4] = {2, 3, 5, 7};

__device__ __noinline__ int sumOfFour(const int *values) { return values[0] + values[1] + values[2] + values[3]; }

// Neighbouring lanes pass the same function pointers into four different state spaces.
extern "C" __global__ void genericPointers(const int *global, int *results) {
  __shared__ int shared[64];
  int t = threadIdx.x, local[4] = {t, t, t, 1};
  shared[t] = t * t;
  __syncthreads();
  const int *choices[] = {global + t, shared + t / 4 * 4, local, PRIMES};
  results[t] = sumOfFour(choices[t % 4]);
}

// Lanes of one warp contend for the lock, so they must be able to make progress apart.
extern "C" __global__ void lockedSum(int *lock, volatile int *sum) {
  while (atomicCAS(lock, 0, 1)) {
  }
  __threadfence();
  *sum = *sum + globalIndex();
  __threadfence();
  atomicExch(lock, 0);
}

// A token passes from the last thread down to the first.
extern "C" __global__ void relay(unsigned *results) {
  __shared__ volatile unsigned turn, token;
  if (threadIdx.x == 0) turn = blockDim.x - 1, token = 1;
  __syncthreads();
  while (turn != threadIdx.x) __nanosleep(20);
  __threadfence_block();
  results[threadIdx.x] = token = token * 3 + threadIdx.x;
  __threadfence_block();
  turn = threadIdx.x - 1;
}

// One warp fills a buffer that the other empties, in step through two named barriers.
extern "C" __global__ void producerAndConsumer(const int *values, int rounds, int *sums) {
  __shared__ volatile int buffer[32];
  int lane = threadIdx.x % 32, sum = 0;
  for (int round = 0; round < rounds; round++) {
    if (threadIdx.x < 32) {
      buffer[lane] = values[round * 32 + lane];
      asm volatile("bar.arrive 1, 64; bar.sync 2, 64;" ::: "memory");
    } else {
      asm volatile("bar.sync 1, 64;" ::: "memory");
      sum += buffer[31 - lane];
      asm volatile("bar.arrive 2, 64;" ::: "memory");
    }
  }
  if (threadIdx.x >= 32) sums[lane] = sum;
}

// One block searches a graph in which every vertex has two edges out. Unreached vertices stay at -1.
extern "C" __global__ void breadthFirst(const int *edges, int vertices, int *distances) {
  for (int level = 0;; level++) {
    bool grew = false;
    for (int vertex = threadIdx.x; vertex < vertices; vertex += blockDim.x) {
      if (distances[vertex] != level) continue;
      for (int edge = 0; edge < 2; edge++) grew |= atomicCAS(&distances[edges[2 * vertex + edge]], -1, level + 1) == -1;
    }
    if (!__syncthreads_or(grew)) return;
  }
}

struct Node {
  Node *next;
  int digit;
};

extern "C" __global__ void reverseDigitsOnTheHeap(int *numbers) {
  Node *list = nullptr;
  for (int rest = numbers[globalIndex()]; rest; rest /= 10) {
    Node *node = static_cast<Node *>(malloc(sizeof(Node)));
    *node = {list, rest % 10};
    list = node;
  }
  int reversed = 0;
  for (int place = 1; list; place *= 10) {
    Node *node = list;
    reversed += node->digit * place;
    list = node->next;
    free(node);
  }
  numbers[globalIndex()] = reversed;
}
