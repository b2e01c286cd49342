// libcuda.so.1, as a test double: see driver/state.h.

#include "driver/capture.h"
#include "driver/devices.h"
#include "driver/graphs.h"
#include "driver/kernels.h"
#include "driver/memory.h"
#include "driver/streams.h"
