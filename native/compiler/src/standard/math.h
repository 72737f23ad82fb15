#pragma once
#include <cuda/std/limits>
// Spelt as <cuda/std/cmath> spells them, which may define them again.
#if !defined(INFINITY) && defined(_CUDA_VSTD)
#define INFINITY _CUDA_VSTD::numeric_limits<float>::infinity()
#define NAN _CUDA_VSTD::numeric_limits<float>::quiet_NaN()
#elif !defined(INFINITY)
#define INFINITY ::cuda::std::numeric_limits<float>::infinity()
#define NAN ::cuda::std::numeric_limits<float>::quiet_NaN()
#endif
#ifndef HUGE_VAL
#define HUGE_VALF INFINITY
#define HUGE_VAL ((double)INFINITY)
#endif
#ifndef M_E
#define M_E 2.718281828459045
#endif
#ifndef M_LOG2E
#define M_LOG2E 1.4426950408889634
#endif
#ifndef M_LOG10E
#define M_LOG10E 0.4342944819032518
#endif
#ifndef M_LN2
#define M_LN2 0.6931471805599453
#endif
#ifndef M_LN10
#define M_LN10 2.302585092994046
#endif
#ifndef M_PI
#define M_PI 3.141592653589793
#endif
#ifndef M_PI_2
#define M_PI_2 1.5707963267948966
#endif
#ifndef M_PI_4
#define M_PI_4 0.7853981633974483
#endif
#ifndef M_1_PI
#define M_1_PI 0.3183098861837907
#endif
#ifndef M_2_PI
#define M_2_PI 0.6366197723675814
#endif
#ifndef M_2_SQRTPI
#define M_2_SQRTPI 1.1283791670955126
#endif
#ifndef M_SQRT2
#define M_SQRT2 1.4142135623730951
#endif
#ifndef M_SQRT1_2
#define M_SQRT1_2 0.7071067811865476
#endif
#define CUDA4J_BOTH(name) using ::name; using ::name##f;
namespace std {
using ::abs; using ::isfinite; using ::isinf; using ::isnan; using ::signbit;
CUDA4J_BOTH(acos) CUDA4J_BOTH(acosh) CUDA4J_BOTH(asin) CUDA4J_BOTH(asinh) CUDA4J_BOTH(atan) CUDA4J_BOTH(atan2)
CUDA4J_BOTH(atanh) CUDA4J_BOTH(cbrt) CUDA4J_BOTH(ceil) CUDA4J_BOTH(copysign) CUDA4J_BOTH(cos) CUDA4J_BOTH(cosh)
CUDA4J_BOTH(erf) CUDA4J_BOTH(erfc) CUDA4J_BOTH(exp) CUDA4J_BOTH(exp2) CUDA4J_BOTH(expm1) CUDA4J_BOTH(fabs)
CUDA4J_BOTH(fdim) CUDA4J_BOTH(floor) CUDA4J_BOTH(fma) CUDA4J_BOTH(fmax) CUDA4J_BOTH(fmin) CUDA4J_BOTH(fmod)
CUDA4J_BOTH(frexp) CUDA4J_BOTH(hypot) CUDA4J_BOTH(ilogb) CUDA4J_BOTH(ldexp) CUDA4J_BOTH(lgamma) CUDA4J_BOTH(llrint)
CUDA4J_BOTH(llround) CUDA4J_BOTH(log) CUDA4J_BOTH(log10) CUDA4J_BOTH(log1p) CUDA4J_BOTH(log2) CUDA4J_BOTH(logb)
CUDA4J_BOTH(lrint) CUDA4J_BOTH(lround) CUDA4J_BOTH(modf) CUDA4J_BOTH(nan) CUDA4J_BOTH(nearbyint)
CUDA4J_BOTH(nextafter) CUDA4J_BOTH(pow) CUDA4J_BOTH(remainder) CUDA4J_BOTH(remquo) CUDA4J_BOTH(rint)
CUDA4J_BOTH(round) CUDA4J_BOTH(scalbln) CUDA4J_BOTH(scalbn) CUDA4J_BOTH(sin) CUDA4J_BOTH(sinh) CUDA4J_BOTH(sqrt)
CUDA4J_BOTH(tan) CUDA4J_BOTH(tanh) CUDA4J_BOTH(tgamma) CUDA4J_BOTH(trunc)
}
#undef CUDA4J_BOTH
