#pragma once

__device__ int units() { return 2; }
