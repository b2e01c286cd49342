// What a kernel that the NVRTC double compiled shows to the driver double.

#pragma once

struct uint3 {
  unsigned x, y, z;
};

struct Share {
  uint3 blocks, threads;
  const char* parameters;
  char* sharedMemory;
  bool* trapped;
};

// The stack that each thread of a block gets, where they have to wait for each other.
constexpr unsigned FIBER_STACK_BYTES = 64 * 1024;

struct EntryParameter {
  // 0 ends the list.
  unsigned size;
  // The size of what a pointer points to, and 0 for a scalar.
  unsigned elementSize;
};

struct Entry {
  void (*run)(const Share&);
  const EntryParameter* parameters;
  // Its threads meet at barriers or shuffles, so `run` needs a stack with room for all those of a block.
  bool meets;
};
