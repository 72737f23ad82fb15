/* A profiler's side of NVTX 3. It prints the ranges that it is told of. */
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

typedef void (*Function)(void);
typedef struct {
  size_t bytes;
  int (*module_table)(int module, Function*** table, unsigned* size);
} Callbacks;

enum { CALLBACKS_TABLE = 1, CORE = 1, RANGE_START_A = 5, RANGE_END = 7 };

static uint64_t last_id = 1ull << 40;

static uint64_t start(const char* name) {
  fprintf(stderr, "start %llx %s\n", (unsigned long long) ++last_id, name);
  return last_id;
}

static void end(uint64_t id) { fprintf(stderr, "end %llx\n", (unsigned long long) id); }

int InitializeInjectionNvtx2(const void* (*export_table)(uint32_t id)) {
  const Callbacks* callbacks = export_table(CALLBACKS_TABLE);
  Function** table;
  unsigned size;
  if (!callbacks->module_table(CORE, &table, &size) || size <= RANGE_END) return 0;
  *table[RANGE_START_A] = (Function) start;
  *table[RANGE_END] = (Function) end;
  return 1;
}
