// What the NVRTC double puts before a kernel, so that the host compiler takes CUDA C++. Like NVRTC, it has no headers.

#include "block.h"

#define __global__
#define __device__
#define __forceinline__ inline
#define __launch_bounds__(...)
#define __shared__ static __thread
#define __align__(bytes) __attribute__((aligned(bytes)))
#define memcpy __builtin_memcpy
#define blockDim (double_share->threads)
#define gridDim (double_share->blocks)

#define DOUBLE_UNARY(name) extern "C" float name##f(float); extern "C" double name(double);
#define DOUBLE_BINARY(name) extern "C" float name##f(float, float); extern "C" double name(double, double);
DOUBLE_UNARY(fabs) DOUBLE_UNARY(floor) DOUBLE_UNARY(ceil) DOUBLE_UNARY(trunc) DOUBLE_UNARY(rint) DOUBLE_UNARY(sqrt)
DOUBLE_UNARY(exp) DOUBLE_UNARY(log) DOUBLE_UNARY(sin) DOUBLE_UNARY(cos) DOUBLE_UNARY(tanh)
DOUBLE_BINARY(fmin) DOUBLE_BINARY(fmax) DOUBLE_BINARY(fmod) DOUBLE_BINARY(pow)
extern "C" float fmaf(float, float, float);
extern "C" double fma(double, double, double);
extern "C" int usleep(unsigned);

#define DOUBLE_BITCAST(name, From, To) static inline To name(From value) { return __builtin_bit_cast(To, value); }
DOUBLE_BITCAST(__float_as_int, float, int)
DOUBLE_BITCAST(__float_as_uint, float, unsigned)
DOUBLE_BITCAST(__int_as_float, int, float)
DOUBLE_BITCAST(__uint_as_float, unsigned, float)
DOUBLE_BITCAST(__double_as_longlong, double, long long)
DOUBLE_BITCAST(__longlong_as_double, long long, double)

struct alignas(8) int2 { int x, y; };
struct alignas(16) int4 { int x, y, z, w; };
static inline int2 make_int2(int x, int y) { return {x, y}; }
static inline int4 make_int4(int x, int y, int z, int w) { return {x, y, z, w}; }

static inline int __popc(unsigned value) { return __builtin_popcount(value); }
static inline int __popcll(unsigned long long value) { return __builtin_popcountll(value); }
static inline int __clz(int value) { return value ? __builtin_clz(value) : 32; }
static inline int __clzll(long long value) { return value ? __builtin_clzll(value) : 64; }
static inline int __mulhi(int left, int right) { return (long long)left * right >> 32; }
static inline unsigned __umulhi(unsigned left, unsigned right) { return (unsigned long long)left * right >> 32; }

#define DOUBLE_WORDS(Word, Byte) \
  static inline Word __dp4a(Word left, Word right, Word addend) { \
    unsigned sum = addend; \
    for (int shift = 0; shift < 32; shift += 8) sum += (Byte)(left >> shift) * (Byte)(right >> shift); \
    return sum; \
  } \
  static inline Word atomicAdd(Word* word, Word value) { return __atomic_fetch_add(word, value, __ATOMIC_RELAXED); } \
  static inline Word atomicCAS(Word* word, Word expected, Word value) { \
    return __sync_val_compare_and_swap(word, expected, value); \
  } \
  static inline Word double_extreme(Word* word, Word value, bool lower) { \
    Word old = __atomic_load_n(word, __ATOMIC_RELAXED); \
    while ((value < old) == lower && !__atomic_compare_exchange_n(word, &old, value, false, __ATOMIC_RELAXED, __ATOMIC_RELAXED)) {} \
    return old; \
  } \
  static inline Word atomicMin(Word* word, Word value) { return double_extreme(word, value, true); } \
  static inline Word atomicMax(Word* word, Word value) { return double_extreme(word, value, false); }
DOUBLE_WORDS(int, signed char)
DOUBLE_WORDS(unsigned, unsigned char)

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

template <auto kernel, bool meets>
struct DoubleKernel;

template <typename... Parameters, void (*kernel)(Parameters...), bool meets>
struct DoubleKernel<kernel, meets> {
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
    const unsigned threads = size.x * size.y * size.z;
    auto call = [&] { kernel(values...); };
    [[maybe_unused]] Block block;
    block.seed = 1;
    double_block = &block;
    for (blockIdx.z = share.blocks.z; blockIdx.z-- > 0;)
      for (blockIdx.y = share.blocks.y; blockIdx.y-- > 0;)
        for (blockIdx.x = share.blocks.x; blockIdx.x-- > 0;) {
          if constexpr (meets) {
            const auto body = [](void* closure) { (*static_cast<decltype(call)*>(closure))(); };
            if (!block.run(threads, body, &call)) *share.trapped = true;
          } else {
            for (unsigned thread = 0; thread < threads; thread++) {
              threadIdx = thread < size.x ? uint3{thread, 0, 0} : uint3{thread % size.x, thread / size.x % size.y, thread / size.x / size.y};
              call();
            }
          }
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
  extern "C" const Entry entry_##name = {DoubleKernel<name, meets>::run, DoubleKernel<name, meets>::parameters, meets};
