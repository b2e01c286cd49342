// The double's streams and events.

#pragma once

#include "state.h"

// Past about this many commands, the real driver blocks the caller.
constexpr size_t queueDepth = 1024;

inline void runQueue(std::shared_ptr<Queue> queue) {
  std::unique_lock lock(state.mutex);
  for (;;) {
    if (queue->commands.empty()) {
      queue->posted.wait(lock, [&] { return queue->closed || !queue->commands.empty(); });
      if (queue->commands.empty()) break;
      // Work never starts at once, so a caller that does not wait for it sees stale bytes.
      lock.unlock();
      std::this_thread::sleep_for(std::chrono::microseconds(50));
      lock.lock();
    }
    const Command& command = queue->commands.front();
    state.progressed.wait(lock, [&] { return command.after.reached(); });
    if (const auto& other = command.after.queue; other && other->context->device != queue->context->device) {
      if (other->context->failure != CUDA_SUCCESS) misuse("a wait for a GPU that has faulted may never end");
    }
    if (command.run && queue->context->failure == CUDA_SUCCESS) {
      lock.unlock();
      const CUresult status = command.run();
      lock.lock();
      if (status != CUDA_SUCCESS) queue->context->failure = status;
    }
    queue->commands.pop_front();
    queue->finished++;
    state.progressed.notify_all();
  }
  state.queues.erase(queue);
}

inline std::shared_ptr<Queue> startQueue(CUcontext context) {
  const auto queue = std::make_shared<Queue>();
  queue->context = context;
  state.queues.insert(queue);
  std::thread(runQueue, queue).detach();
  return queue;
}

inline std::shared_ptr<Queue> queueOf(const Call& call, CUstream stream) {
  const CUcontext context = call.context();
  if (stream == nullptr || stream == CU_STREAM_LEGACY || stream == CU_STREAM_PER_THREAD) {
    auto& queue = state.defaultQueues[context];
    return queue ? queue : queue = startQueue(context);
  }
  return live(state.streams, stream)->queue;
}

inline Point enqueue(const Call& call, CUstream stream, Command command) {
  const auto queue = queueOf(call, stream);
  require(queue->context == call.context(), CUDA_ERROR_INVALID_HANDLE);
  if (state.captures.count(stream)) misuse("the double's captures build no graphs, so the stream takes no work");
  if (state.fastDma && queue->commands.empty() && command.run && !command.isKernel) {
    command.run();
    return {queue, queue->finished = ++queue->submitted};
  }
  if (queue->commands.size() >= queueDepth) call.blocks();
  queue->commands.push_back(std::move(command));
  queue->posted.notify_one();
  return {queue, ++queue->submitted};
}

CUresult cuStreamCreate(CUstream* stream, unsigned flags) SERVE({
  isEventLoop = true;
  if (flags != CU_STREAM_NON_BLOCKING) misuse("this stream would be held up by other code's default stream");
  state.streams.insert(*stream = new CUstream_st{startQueue(call.context())});
})

CUresult cuStreamDestroy(CUstream stream) SERVE({
  call.anyContext();
  state.streams.erase(live(state.streams, stream));
  stream->queue->closed = true;
  stream->queue->posted.notify_one();
  delete stream;
})

CUresult cuStreamGetCtx(CUstream stream, CUcontext* context) SERVE({ *context = queueOf(call, stream)->context; })

CUresult cuStreamWaitEvent(CUstream stream, CUevent event, unsigned flags) SERVE({
  require(flags == 0);
  enqueue(call, stream, {nullptr, {}, live(state.events, event)->point});
})

CUresult cuEventCreate(CUevent* event, unsigned flags) SERVE({
  require((flags & ~(CU_EVENT_BLOCKING_SYNC | CU_EVENT_DISABLE_TIMING)) == 0);
  state.events.insert(*event = new CUevent_st{call.context(), flags});
})

CUresult cuEventDestroy(CUevent event) SERVE({
  call.anyContext();
  state.events.erase(live(state.events, event));
  delete event;
})

CUresult cuEventRecord(CUevent event, CUstream stream) SERVE({
  require(live(state.events, event)->context == call.context(), CUDA_ERROR_INVALID_HANDLE);
  const auto time = event->time = std::make_shared<Clock::time_point>();
  event->point = enqueue(call, stream, {[time] { return *time = Clock::now(), CUDA_SUCCESS; }});
})

CUresult cuEventQuery(CUevent event) SERVE({
  call.context();
  call.unsafeDuringCapture();
  require(live(state.events, event)->point.reached(), CUDA_ERROR_NOT_READY);
})

CUresult cuEventSynchronize(CUevent event) SERVE({
  call.context();
  call.blocks();
  call.unsafeDuringCapture();
  state.spinningCalls += !(live(state.events, event)->flags & CU_EVENT_BLOCKING_SYNC);
  call.await(event->point);
  live(state.events, event);
  call.context();
})

CUresult cuEventElapsedTime(float* milliseconds, CUevent start, CUevent end) SERVE({
  for (const CUevent event : {start, end}) {
    require(live(state.events, event)->context == call.context(), CUDA_ERROR_INVALID_HANDLE);
    require(event->time && !(event->flags & CU_EVENT_DISABLE_TIMING), CUDA_ERROR_INVALID_HANDLE);
    require(event->point.reached(), CUDA_ERROR_NOT_READY);
  }
  *milliseconds = std::chrono::duration<float, std::milli>(*end->time - *start->time).count();
})
