#pragma once
#include "../../units.h"

__device__ int tens() { return 20 * units(); }
