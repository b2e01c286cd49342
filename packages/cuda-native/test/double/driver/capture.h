// Stream capture, as far as it restricts other code: see `Call::conflictsWithCapture`. A capture builds no graph.

#pragma once

#include "streams.h"

CUresult cuThreadExchangeStreamCaptureMode(CUstreamCaptureMode* mode) SERVE({ std::swap(*mode, captureMode); })

CUresult cuStreamBeginCapture(CUstream stream, CUstreamCaptureMode mode) SERVE({
  const Capture capture{queueOf(call, stream)->context, mode, std::this_thread::get_id()};
  require(state.captures.emplace(stream, capture).second, CUDA_ERROR_ILLEGAL_STATE);
})

CUresult cuStreamEndCapture(CUstream stream, CUgraph* graph) SERVE({
  const auto capture = state.captures.extract(stream);
  require(!capture.empty(), CUDA_ERROR_ILLEGAL_STATE);
  *graph = nullptr;
  require(!capture.mapped().invalidated, CUDA_ERROR_STREAM_CAPTURE_INVALIDATED);
})
