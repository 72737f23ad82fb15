// CUDA's maths library: a kernel for each function, in single and in double precision.

#define KERNEL(name, type, call)                                                            \
  extern "C" __global__ void name(const double *as, const double *bs, double *results) {    \
    [[maybe_unused]] type a = as[threadIdx.x], b = bs[threadIdx.x];                         \
    results[threadIdx.x] = call;                                                            \
  }
#define UNARY(name) KERNEL(name##Single, float, name##f(a)) KERNEL(name##Double, double, name(a))
#define BINARY(name) KERNEL(name##Single, float, name##f(a, b)) KERNEL(name##Double, double, name(a, b))

UNARY(sin) UNARY(cos) UNARY(tan) UNARY(asin) UNARY(acos) UNARY(atan) UNARY(sinh) UNARY(cosh) UNARY(tanh)
UNARY(exp) UNARY(exp2) UNARY(expm1) UNARY(log) UNARY(log10) UNARY(log1p)
UNARY(sqrt) UNARY(rsqrt) UNARY(cbrt) UNARY(floor) UNARY(rint)
BINARY(pow) BINARY(atan2) BINARY(hypot) BINARY(fmod) BINARY(remainder) BINARY(copysign)
