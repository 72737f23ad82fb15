// usage: pinned toDevice|fromDevice BYTES
// Prints the nanoseconds that a pinned copy and the wait for it take: the median of several batches.

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { BATCHES = 9, COPIES = 200 };

static void *driver;

// Every argument here is a pointer or an integer, so one signature serves, and no CUDA header is needed.
typedef int (*function)(size_t, size_t, size_t, size_t);

static function find(const char *name) {
  void *symbol = driver ? dlsym(driver, name) : NULL;
  if (!symbol) {
    printf("the driver, or its %s, is missing\n", name);
    exit(1);
  }
  return (function)symbol;
}

static void check(int status) {
  if (status != 0) {
    printf("the driver gave error %d\n", status);
    exit(1);
  }
}

static double now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return time.tv_sec * 1e9 + time.tv_nsec;
}

static int ascending(const void *a, const void *b) {
  double difference = *(const double *)a - *(const double *)b;
  return (difference > 0) - (difference < 0);
}

int main(int count, char **arguments) {
  if (count != 3) return 2;
  int upload = strcmp(arguments[1], "toDevice") == 0;
  size_t bytes = strtoul(arguments[2], NULL, 10), context, stream, host, device;

  driver = dlopen("libcuda.so.1", RTLD_NOW);
  check(find("cuInit")(0, 0, 0, 0));
  check(find("cuDevicePrimaryCtxRetain")((size_t)&context, 0, 0, 0));
  check(find("cuCtxSetCurrent")(context, 0, 0, 0));
  check(find("cuStreamCreate")((size_t)&stream, 1, 0, 0));
  check(find("cuMemHostAlloc")((size_t)&host, bytes, 0, 0));
  check(find("cuMemAlloc_v2")((size_t)&device, bytes, 0, 0));
  for (size_t i = 0; i < bytes; i++) ((char *)host)[i] = (char)rand();

  function copy = find(upload ? "cuMemcpyHtoDAsync_v2" : "cuMemcpyDtoHAsync_v2"), wait = find("cuStreamSynchronize");
  double times[BATCHES];
  for (int batch = 0; batch < BATCHES; batch++) {
    double start = now();
    for (int i = 0; i < COPIES; i++) {
      check(copy(upload ? device : host, upload ? host : device, bytes, stream));
      check(wait(stream, 0, 0, 0));
    }
    times[batch] = (now() - start) / COPIES;
  }
  qsort(times, BATCHES, sizeof times[0], ascending);
  printf("%.0f\n", times[BATCHES / 2]);
  return 0;
}
