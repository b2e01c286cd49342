// Runs a block's threads as fibers on one host thread, with CUDA's rules for barriers and shuffles. Between those, the
// threads run one after another in a shuffled order, so that code which lacks a barrier gets wrong results.

#pragma once

#include "entry.h"

static __thread uint3 threadIdx, blockIdx;
static __thread const Share* double_share;

namespace {

constexpr unsigned WARP = 32;

struct Block {
  enum State { fresh, ready, atBarrier, atShuffle, done };

  struct Fiber {
    void* context[5];
    State state;
    // The line of the barrier or shuffle that it waits at.
    int line;
    unsigned offered, source, received;
  };

  Fiber fibers[1024];
  unsigned order[1024];
  void* scheduler[5];
  unsigned count, current, seed;
  void (*body)(void*);
  void* closure;

  // __builtin_longjmp may not be in the function that has the __builtin_setjmp.
  [[gnu::noinline]] static void jump(void** context) { __builtin_longjmp(context, 1); }

  [[gnu::noinline]] void wait(State state, int line) {
    Fiber& fiber = fibers[current];
    fiber.state = state;
    fiber.line = line;
    if (__builtin_setjmp(fiber.context) == 0) jump(scheduler);
  }

  // A fiber's stack is a part of the host thread's own, further down for each fiber.
  [[gnu::noinline]] void start() {
    void* skipped = __builtin_alloca((current + 1ul) * FIBER_STACK_BYTES);
    asm volatile("" : : "r"(skipped) : "memory");
    body(closure);
    wait(done, 0);
  }

  [[gnu::noinline]] void resume(unsigned thread) {
    const uint3 size = double_share->threads;
    current = thread;
    threadIdx = {thread % size.x, thread / size.x % size.y, thread / size.x / size.y};
    if (__builtin_setjmp(scheduler) != 0) return;
    if (fibers[current].state == fresh) start();
    jump(fibers[current].context);
  }

  bool allWait(unsigned first, unsigned end, State state) const {
    for (unsigned thread = first; thread < end; thread++) {
      if (thread >= count || fibers[thread].state != state || fibers[thread].line != fibers[first].line) return false;
    }
    return true;
  }

  // Lets go each warp that has come to one shuffle, or else the block if it has come to one barrier.
  bool release() {
    bool released = false;
    for (unsigned first = 0; first < count; first += WARP) {
      if (!allWait(first, first + WARP, atShuffle)) continue;
      for (Fiber* fiber = fibers + first; fiber < fibers + first + WARP; fiber++) {
        fiber->received = fibers[first + fiber->source % WARP].offered;
        fiber->state = ready;
      }
      released = true;
    }
    if (released || !allWait(0, count, atBarrier)) return released;
    for (unsigned thread = 0; thread < count; thread++) fibers[thread].state = ready;
    return true;
  }

  // False where the threads went different ways, and some wait for others that will never come.
  bool run(unsigned threads, void (*call)(void*), void* argument) {
    count = threads;
    body = call;
    closure = argument;
    for (unsigned thread = 0; thread < count; thread++) fibers[thread].state = fresh, order[thread] = thread;
    do {
      for (unsigned left = count; left > 0; left--) {
        seed = seed * 1664525 + 1013904223;
        const unsigned pick = (seed >> 8) % left, thread = order[pick];
        order[pick] = order[left - 1];
        order[left - 1] = thread;
        if (fibers[thread].state == fresh || fibers[thread].state == ready) resume(thread);
      }
    } while (release());
    return allWait(0, count, done);
  }
};

__thread Block* double_block;

template <typename T>
T double_shuffle(unsigned mask, T value, int source, int line) {
  if (mask != 0xffffffff) *double_share->trapped = true;
  Block::Fiber& fiber = double_block->fibers[double_block->current];
  fiber.offered = __builtin_bit_cast(unsigned, value);
  fiber.source = source;
  double_block->wait(Block::atShuffle, line);
  return __builtin_bit_cast(T, fiber.received);
}

}  // namespace

#define __syncthreads() double_block->wait(Block::atBarrier, __LINE__)
#define __shfl_sync(mask, value, source) double_shuffle(mask, value, source, __LINE__)
