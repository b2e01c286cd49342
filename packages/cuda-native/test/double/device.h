// What the NVRTC double puts before a kernel, so that the host compiler takes CUDA C++. Like NVRTC, it has no headers.

#include "entry.h"

#define __global__
#define __device__
#define __forceinline__ inline
#define __launch_bounds__(...)
#define __shared__ static

static __thread uint3 threadIdx, blockIdx;
static __thread const Share* double_share;
#define blockDim (double_share->threads)
#define gridDim (double_share->blocks)

#define DOUBLE_UNARY(name) extern "C" float name##f(float); extern "C" double name(double);
#define DOUBLE_BINARY(name) extern "C" float name##f(float, float); extern "C" double name(double, double);
DOUBLE_UNARY(fabs) DOUBLE_UNARY(floor) DOUBLE_UNARY(ceil) DOUBLE_UNARY(trunc) DOUBLE_UNARY(rint) DOUBLE_UNARY(sqrt)
DOUBLE_UNARY(exp) DOUBLE_UNARY(log) DOUBLE_UNARY(sin) DOUBLE_UNARY(cos) DOUBLE_UNARY(tanh)
DOUBLE_BINARY(fmin) DOUBLE_BINARY(fmax) DOUBLE_BINARY(fmod) DOUBLE_BINARY(pow)
extern "C" int usleep(unsigned);

#define DOUBLE_BITCAST(name, From, To) static inline To name(From value) { return __builtin_bit_cast(To, value); }
DOUBLE_BITCAST(__float_as_int, float, int)
DOUBLE_BITCAST(__float_as_uint, float, unsigned)
DOUBLE_BITCAST(__int_as_float, int, float)
DOUBLE_BITCAST(__uint_as_float, unsigned, float)
DOUBLE_BITCAST(__double_as_longlong, double, long long)
DOUBLE_BITCAST(__longlong_as_double, long long, double)

static inline int atomicAdd(int* sum, int value) { return __atomic_fetch_add(sum, value, __ATOMIC_RELAXED); }
static inline unsigned atomicAdd(unsigned* sum, unsigned value) { return __atomic_fetch_add(sum, value, __ATOMIC_RELAXED); }
static inline void __syncthreads() { double_share->meet(double_share->barrier); }
static inline void __nanosleep(unsigned nanoseconds) { usleep(nanoseconds / 1000); }
static inline void __trap() { *double_share->trapped = true; }

// The PTX instructions that printed kernels use. Like the hardware, they give one NaN for all.
static inline void double_cvt_f32_f16(float& result, unsigned short value) {
  result = __builtin_bit_cast(_Float16, value);
  if (result != result) result = __int_as_float(0x7FFFFFFF);
}
static inline void double_cvt_rn_f16_f32(unsigned short& result, float value) {
  result = value != value ? 0x7FFF : __builtin_bit_cast(unsigned short, _Float16(value));
}

template <typename T> constexpr unsigned double_element_size = 0;
template <typename T> constexpr unsigned double_element_size<T*> = sizeof(T);

// Unnamed, or the loader would share one `parameters` between all libraries whose kernels have one name.
namespace {

template <auto kernel>
struct DoubleKernel;

template <typename... Parameters, void (*kernel)(Parameters...)>
struct DoubleKernel<kernel> {
  static constexpr EntryParameter parameters[] = {{sizeof(Parameters), double_element_size<Parameters>}..., {0, 0}};

  template <typename T>
  static T take(const char* bytes, unsigned& offset) {
    offset = (offset + sizeof(T) - 1) / sizeof(T) * sizeof(T) + sizeof(T);
    T value;
    __builtin_memcpy(&value, bytes + offset - sizeof(T), sizeof(T));
    return value;
  }

  // Blocks run backwards, since a GPU promises no order.
  DoubleKernel(const Share& share, Parameters... values) {
    const uint3 size = share.threads;
    for (blockIdx.z = share.blocks.z; blockIdx.z-- > 0;)
      for (blockIdx.y = share.blocks.y; blockIdx.y-- > 0;)
        for (blockIdx.x = share.blocks.x; blockIdx.x-- > 0;) {
          for (unsigned thread = share.firstThread; thread < share.endThread; thread++) {
            threadIdx = thread < size.x ? uint3{thread, 0, 0} : uint3{thread % size.x, thread / size.x % size.y, thread / size.x / size.y};
            kernel(values...);
          }
          if (share.meet) __syncthreads();
        }
  }

  static void run(const Share& share) {
    double_share = &share;
    unsigned offset = 0;
    // Braces take their arguments in order.
    DoubleKernel{share, take<Parameters>(share.parameters, offset)...};
  }
};

}  // namespace

#define DOUBLE_ENTRY(name, meets) \
  extern "C" const Entry entry_##name = {DoubleKernel<name>::run, DoubleKernel<name>::parameters, meets};
