#include "detail/tens.h"
#include "../units.h"

__global__ void answer(int* out) { *out = tens() + units(); }
