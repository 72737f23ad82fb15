// Blurs a picture and finds its edges. Each block works on one square tile, a thread to a pixel.

constexpr int TILE = 16;

__device__ int brightness(unsigned char grey) { return grey; }

// The brightness of an ARGB pixel that lies on white paper.
__device__ int brightness(unsigned argb) {
  int alpha = argb >> 24, red = argb >> 16 & 255, green = argb >> 8 & 255, blue = argb & 255;
  int grey = (77 * red + 150 * green + 29 * blue + 128) / 256;
  return 255 - (255 - grey) * alpha / 255;
}

// Reads the block's tile and a rim around it into shared memory, so that neighbouring threads do
// not fetch the same pixels again. Beyond the picture's border, the border repeats.
template <int SIDE, typename Pixel>
__device__ void loadTile(int (&tile)[SIDE][SIDE], const Pixel *picture, int width, int height) {
  constexpr int RIM = (SIDE - TILE) / 2;
  int left = blockIdx.x * TILE - RIM, top = blockIdx.y * TILE - RIM;

  for (int i = threadIdx.y * TILE + threadIdx.x; i < SIDE * SIDE; i += TILE * TILE) {
    int row = i / SIDE, column = i % SIDE;
    int x = min(max(left + column, 0), width - 1);
    int y = min(max(top + row, 0), height - 1);
    tile[row][column] = brightness(picture[y * width + x]);
  }
  __syncthreads();
}

// Writes this thread's pixel, unless its tile hangs over the picture's border there.
__device__ void store(unsigned char *picture, int width, int height, int value) {
  int x = blockIdx.x * TILE + threadIdx.x, y = blockIdx.y * TILE + threadIdx.y;
  if (x < width && y < height) picture[y * width + x] = value;
}

// A 5 x 5 Gaussian blur, from colour to grey.
extern "C" __global__ void blur(const unsigned *in, unsigned char *out, int width, int height) {
  __shared__ int tile[TILE + 4][TILE + 4];
  loadTile(tile, in, width, height);

  const int weights[] = {1, 4, 6, 4, 1};
  int sum = 0;
  for (int dy = 0; dy < 5; dy++)
    for (int dx = 0; dx < 5; dx++)
      sum += weights[dy] * weights[dx] * tile[threadIdx.y + dy][threadIdx.x + dx];

  store(out, width, height, (sum + 128) / 256);
}

// Sobel's operator: the steeper the change in brightness, the brighter the result.
extern "C" __global__ void edges(const unsigned char *in, unsigned char *out, int width, int height) {
  __shared__ int tile[TILE + 2][TILE + 2];
  loadTile(tile, in, width, height);

  auto at = [](int dx, int dy) { return tile[threadIdx.y + 1 + dy][threadIdx.x + 1 + dx]; };
  int across = at(1, -1) + 2 * at(1, 0) + at(1, 1) - at(-1, -1) - 2 * at(-1, 0) - at(-1, 1);
  int down = at(-1, 1) + 2 * at(0, 1) + at(1, 1) - at(-1, -1) - 2 * at(0, -1) - at(1, -1);

  store(out, width, height, min((int)sqrtf(across * across + down * down), 255));
}
