// In the order of WithTextures.Read.
enum Read { LINE, PLANE, VOLUME, LINES, PLANES, CUBE, CUBES, LEVEL, GRADIENT, GATHER, INDEX };

// Each thread reads at four numbers: the coordinates, and then any layer, level, gradients or channel.
extern "C" __global__ void sample(cudaTextureObject_t texture, int read, const float4 *places, float4 *out) {
  float4 p = places[blockIdx.x], value;
  switch (read) {
    case LINE: value = tex1D<float4>(texture, p.x); break;
    case PLANE: value = tex2D<float4>(texture, p.x, p.y); break;
    case VOLUME: value = tex3D<float4>(texture, p.x, p.y, p.z); break;
    case LINES: value = tex1DLayered<float4>(texture, p.x, (int)p.y); break;
    case PLANES: value = tex2DLayered<float4>(texture, p.x, p.y, (int)p.z); break;
    case CUBE: value = texCubemap<float4>(texture, p.x, p.y, p.z); break;
    case CUBES: value = texCubemapLayered<float4>(texture, p.x, p.y, p.z, (int)p.w); break;
    case LEVEL: value = tex2DLod<float4>(texture, p.x, p.y, p.z); break;
    case GRADIENT: value = tex2DGrad<float4>(texture, p.x, p.y, make_float2(p.z, 0), make_float2(0, p.w)); break;
    case GATHER: value = tex2Dgather<float4>(texture, p.x, p.y, (int)p.z); break;
    default: value = tex1Dfetch<float4>(texture, (int)p.x);
  }
  out[blockIdx.x] = value;
}

extern "C" __global__ void integers(cudaTextureObject_t texture, float x, int4 *out) {
  *out = tex1D<int4>(texture, x);
}

// Has a block for each texel of a surface of ints.
extern "C" __global__ void triple(cudaSurfaceObject_t surface, int read) {
  int x = 4 * blockIdx.x, y = blockIdx.y, z = blockIdx.z;
  switch (read) {
    case LINE: surf1Dwrite(3 * surf1Dread<int>(surface, x), surface, x); break;
    case PLANE: surf2Dwrite(3 * surf2Dread<int>(surface, x, y), surface, x, y); break;
    case VOLUME: surf3Dwrite(3 * surf3Dread<int>(surface, x, y, z), surface, x, y, z); break;
    case LINES: surf1DLayeredwrite(3 * surf1DLayeredread<int>(surface, x, z), surface, x, z); break;
    case PLANES: surf2DLayeredwrite(3 * surf2DLayeredread<int>(surface, x, y, z), surface, x, y, z); break;
    default: surfCubemapwrite(3 * surfCubemapread<int>(surface, x, y, z), surface, x, y, z);
  }
}

extern "C" __global__ void outside(cudaSurfaceObject_t surface, int x, int y, int *out) {
  out[0] = surf2Dread<int>(surface, 4 * x, y, cudaBoundaryModeClamp);
  out[1] = surf2Dread<int>(surface, 4 * x, y, cudaBoundaryModeZero);
  surf2Dwrite(-1, surface, 4 * x, y, cudaBoundaryModeZero);
}

extern "C" __global__ void reverseChannels(cudaSurfaceObject_t bytes, cudaSurfaceObject_t floats) {
  uchar4 b = surf1Dread<uchar4>(bytes, 4 * blockIdx.x);
  surf1Dwrite(make_uchar4(b.w, b.z, b.y, b.x), bytes, 4 * blockIdx.x);
  float4 f = surf1Dread<float4>(floats, 16 * blockIdx.x);
  surf1Dwrite(make_float4(f.w, f.z, f.y, f.x), floats, 16 * blockIdx.x);
}

struct Job {
  float scale;
  cudaTextureObject_t from;
  cudaSurfaceObject_t to;
};

extern "C" __global__ void scaleJob(Job job) {
  surf1Dwrite(job.scale * tex1D<float>(job.from, blockIdx.x), job.to, 4 * blockIdx.x);
}

__global__ void scale(float scale, cudaTextureObject_t from, cudaSurfaceObject_t to) {
  surf1Dwrite(scale * tex1D<float>(from, blockIdx.x), to, 4 * blockIdx.x);
}

extern "C" __global__ void scaleRow(float scale, cudaTextureObject_t from, cudaSurfaceObject_t to) {
  surf2Dwrite(scale * tex1D<float>(from, blockIdx.x), to, 4 * blockIdx.x, 0);
}
