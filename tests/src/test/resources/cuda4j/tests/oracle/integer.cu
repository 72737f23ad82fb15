// Hashing, random numbers, long arithmetic and bit tricks.

typedef unsigned long long u64;

__device__ int globalIndex() { return blockIdx.x * blockDim.x + threadIdx.x; }

__device__ unsigned rotateLeft(unsigned word, int count) { return __funnelshift_l(word, word, count); }

// Each message is 52 bytes, so that with its padding it fills one block.
extern "C" __global__ void sha1(const unsigned *messages, unsigned *digests) {
  unsigned w[80] = {}, start[5] = {0x67452301, 0xefcdab89, 0x98badcfe, 0x10325476, 0xc3d2e1f0};
  for (int i = 0; i < 13; i++) w[i] = __byte_perm(messages[globalIndex() * 13 + i], 0, 0x0123);
  w[13] = 0x80000000;
  w[15] = 52 * 8;
  for (int i = 16; i < 80; i++) w[i] = rotateLeft(w[i - 3] ^ w[i - 8] ^ w[i - 14] ^ w[i - 16], 1);
  unsigned a = start[0], b = start[1], c = start[2], d = start[3], e = start[4];
  for (int i = 0; i < 80; i++) {
    unsigned mix = i < 20   ? (b & c | ~b & d) + 0x5a827999
                   : i < 40 ? (b ^ c ^ d) + 0x6ed9eba1
                   : i < 60 ? (b & c | b & d | c & d) + 0x8f1bbcdc
                            : (b ^ c ^ d) + 0xca62c1d6;
    unsigned next = rotateLeft(a, 5) + mix + e + w[i];
    e = d, d = c, c = rotateLeft(b, 30), b = a, a = next;
  }
  unsigned end[5] = {a, b, c, d, e};
  for (int i = 0; i < 5; i++) digests[globalIndex() * 5 + i] = __byte_perm(start[i] + end[i], 0, 0x0123);
}

struct CrcTable {
  unsigned entries[256];
  __device__ constexpr CrcTable() : entries() {
    for (unsigned byte = 0; byte < 256; byte++) {
      entries[byte] = byte;
      for (int bit = 0; bit < 8; bit++) entries[byte] = entries[byte] >> 1 ^ (entries[byte] & 1 ? 0xedb88320 : 0);
    }
  }
};
__device__ CrcTable CRC_TABLE;

// Thread i checks the first i bytes.
extern "C" __global__ void crc32(const unsigned char *bytes, unsigned *checksums) {
  unsigned crc = ~0u;
  for (int i = 0; i < globalIndex(); i++) crc = crc >> 8 ^ CRC_TABLE.entries[(crc ^ bytes[i]) & 0xff];
  checksums[globalIndex()] = ~crc;
}

// An open-addressed table in which 0 marks a free slot.
extern "C" __global__ void countKeys(const u64 *keys, u64 *slots, int *counts, unsigned capacity) {
  u64 key = keys[globalIndex()];
  for (unsigned slot = __umul64hi(key * 0x9e3779b97f4a7c15, capacity);; slot = (slot + 1) % capacity) {
    u64 found = atomicCAS(&slots[slot], 0, key);
    if (found == 0 || found == key) {
      atomicAdd(&counts[slot], 1);
      return;
    }
  }
}

// The generator of java.util.Random. Each thread jumps ahead to its own place in the sequence.
extern "C" __global__ void javaRandom(u64 seed, double *values) {
  const u64 MULTIPLIER = 0x5deece66d, MASK = (1ull << 48) - 1;
  u64 state = seed ^ MULTIPLIER, multiplier = MULTIPLIER, increment = 11;
  for (unsigned steps = 2 * globalIndex(); steps; steps /= 2) {
    if (steps & 1) state = state * multiplier + increment;
    increment *= multiplier + 1;
    multiplier *= multiplier;
  }
  u64 first = (state * MULTIPLIER + 11) & MASK, second = (first * MULTIPLIER + 11) & MASK;
  values[globalIndex()] = ((first >> 22 << 27) + (second >> 21)) * 0x1p-53;
}

extern "C" __global__ void philox(uint4 *counters, unsigned key0, unsigned key1) {
  uint4 c = counters[globalIndex()];
  for (int round = 0; round < 10; round++, key0 += 0x9e3779b9, key1 += 0xbb67ae85) {
    c = {__umulhi(0xcd9e8d57, c.z) ^ c.y ^ key0, 0xcd9e8d57 * c.z, __umulhi(0xd2511f53, c.x) ^ c.w ^ key1,
         0xd2511f53 * c.x};
  }
  counters[globalIndex()] = c;
}

extern "C" __global__ void modularPower(u64 *bases, u64 exponent, u64 modulus) {
  unsigned __int128 base = bases[globalIndex()], result = 1;
  for (; exponent; exponent /= 2, base = base * base % modulus) {
    if (exponent & 1) result = result * base % modulus;
  }
  bases[globalIndex()] = result;
}

// Adds b times a word to a, modulo 2^128, in a chain of carries.
extern "C" __global__ void multiplyAccumulate(uint4 *a, const uint4 *b, unsigned factor) {
  uint4 x = a[globalIndex()], y = b[globalIndex()];
  asm("mad.lo.cc.u32 %0, %4, %8, %0; madc.lo.cc.u32 %1, %5, %8, %1;"
      "madc.lo.cc.u32 %2, %6, %8, %2; madc.lo.u32 %3, %7, %8, %3;"
      "mad.hi.cc.u32 %1, %4, %8, %1; madc.hi.cc.u32 %2, %5, %8, %2; madc.hi.u32 %3, %6, %8, %3;"
      : "+r"(x.x), "+r"(x.y), "+r"(x.z), "+r"(x.w)
      : "r"(y.x), "r"(y.y), "r"(y.z), "r"(y.w), "r"(factor));
  a[globalIndex()] = x;
}

// Conway's Life on a 32 by 32 torus: a warp holds it, a row to a lane.
extern "C" __global__ void life(unsigned *rows, int generations) {
  unsigned row = rows[threadIdx.x];
  while (generations--) {
    unsigned above = __shfl_sync(~0u, row, threadIdx.x + 31), below = __shfl_sync(~0u, row, threadIdx.x + 1), next = 0;
    for (int x = 0; x < 32; x++) {
      unsigned window = rotateLeft(0x80000003, x);
      int alive = __popc(above & window) + __popc(row & window) + __popc(below & window);
      next |= unsigned(alive == 3 || (alive == 4 && row >> x & 1)) << x;
    }
    row = next;
  }
  rows[threadIdx.x] = row;
}

extern "C" __global__ void byteLanes(const unsigned *a, const unsigned *b, uint4 *results) {
  unsigned x = a[globalIndex()], y = b[globalIndex()];
  results[globalIndex()] = {__vaddus4(x, y), __vabsdiffu4(x, y), __vmaxs4(x, y), __vcmpltu4(x, y)};
}
