// Preloaded, this ends the process halfway through a write to a file below the folder DIE_IN, with no clean-up.

#define _GNU_SOURCE
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

ssize_t write(int file, const void *bytes, size_t count) {
  static int writes;
  char link[32], path[4096] = "";
  const char *folder = getenv("DIE_IN");
  snprintf(link, sizeof link, "/proc/self/fd/%d", file);
  if (readlink(link, path, sizeof path - 1) > 0 && strncmp(path, folder, strlen(folder)) == 0
      && writes++ == atoi(getenv("DIE_AFTER_WRITES"))) {
    syscall(SYS_write, file, bytes, count / 2);
    _exit(9);
  }
  return syscall(SYS_write, file, bytes, count);
}
