// Runs one launch of a kernel that is linked in, with no Node around it: under a sanitizer, or on an emulated processor.
//
// Its input is 64-bit counts of the units, the arrays and the bytes of values, each array's length, the values, and the
// arrays. Its output is the arrays. A sanitizer cannot see into assembly, so each array also touches a page that faults:
// with its end, or, given an argument, with its start.

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

void halyard_run(const void *arguments, uint32_t first, uint32_t end, uint32_t thread);
void __asan_poison_memory_region(const volatile void *start, size_t length) __attribute__((weak));

static void take(void *into, size_t length) {
  if (fread(into, 1, length, stdin) != length) abort();
}

static char *place(size_t length, int at_start) {
  const size_t page = sysconf(_SC_PAGESIZE), room = (length + page - 1) / page * page;
  char *first = (char *)mmap(0, room + 2 * page, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) + page;
  mprotect(first, room, PROT_READ | PROT_WRITE);
  if (__asan_poison_memory_region) __asan_poison_memory_region(at_start ? first + length : first, room - length);
  return at_start ? first : first + room - length;
}

int main(int argc, char **argv) {
  static uint64_t nothing;
  uint64_t counts[3];
  take(counts, sizeof counts);
  const uint64_t units = counts[0], array_count = counts[1], value_bytes = counts[2];
  struct { char *data; uint64_t length; } *arrays = malloc(16 * array_count + value_bytes);
  for (uint64_t i = 0; i < array_count; i++) take(&arrays[i].length, 8);
  take(arrays + array_count, value_bytes);
  for (uint64_t i = 0; i < array_count; i++) {
    arrays[i].data = arrays[i].length ? place(arrays[i].length, argc > 1) : (char *)&nothing;
    take(arrays[i].data, arrays[i].length);
  }
  // In uneven chunks, last first.
  for (int64_t end = units, chunk = 1; end > 0; end -= chunk, chunk = 2 * chunk + 1) {
    halyard_run(arrays, end > chunk ? end - chunk : 0, end, 0);
  }
  for (uint64_t i = 0; i < array_count; i++) fwrite(arrays[i].data, 1, arrays[i].length, stdout);
  free(arrays);
}
