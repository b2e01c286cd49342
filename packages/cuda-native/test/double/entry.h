// What a kernel that the NVRTC double compiled shows to the driver double.

#pragma once

struct uint3 {
  unsigned x, y, z;
};

// What one host thread runs of a launch: the block's threads from `firstThread` up to `endThread`, in every block.
struct Share {
  uint3 blocks, threads;
  unsigned firstThread, endThread;
  const char* parameters;
  char* sharedMemory;
  void (*meet)(void* barrier);
  void* barrier;
  bool* trapped;
};

struct EntryParameter {
  // 0 ends the list.
  unsigned size;
  // The size of what a pointer points to, and 0 for a scalar.
  unsigned elementSize;
};

struct Entry {
  void (*run)(const Share&);
  const EntryParameter* parameters;
  // It calls __syncthreads, so each thread of a block needs a host thread.
  bool meets;
};
