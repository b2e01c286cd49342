static __device__ __forceinline__ int mul_int32(int a, int b) {
  return (int)((unsigned)a * (unsigned)b);
}

static __device__ __forceinline__ int sub_int32(int a, int b) {
  return (int)((unsigned)a - (unsigned)b);
}

static __device__ __forceinline__ int add_int32(int a, int b) {
  return (int)((unsigned)a + (unsigned)b);
}

static __device__ __forceinline__ unsigned short float_to_half(float value) {
  unsigned short result;
  asm("cvt.rn.f16.f32 %0, %1;" : "=h"(result) : "f"(value));
  return result;
}

extern "C" __global__ void __launch_bounds__(256) halyard_cast_float16(const float* __restrict__ a0_x, unsigned short* __restrict__ a1_y, int s0_columns, unsigned points) {
  const unsigned point = blockIdx.x * 256 + threadIdx.x;
  if (point >= points) { return; }
  const int i0 = point;
  const int v0 = mul_int32(i0, 8);
  if (sub_int32(s0_columns, v0) >= 8) {
    const int4 v1_words = *(const int4*)&a0_x[v0];
    const int v1 = v1_words.x, v2 = v1_words.y, v3 = v1_words.z, v4 = v1_words.w;
    const int4 v5_words = *(const int4*)&a0_x[add_int32(v0, 4)];
    const int v5 = v5_words.x, v6 = v5_words.y, v7 = v5_words.z, v8 = v5_words.w;
    const int v9 = ((int)float_to_half(__int_as_float(v1)) & 65535) | (int)((unsigned)((int)float_to_half(__int_as_float(v2)) & 65535) << 16u);
    const int v10 = ((int)float_to_half(__int_as_float(v3)) & 65535) | (int)((unsigned)((int)float_to_half(__int_as_float(v4)) & 65535) << 16u);
    const int v11 = ((int)float_to_half(__int_as_float(v5)) & 65535) | (int)((unsigned)((int)float_to_half(__int_as_float(v6)) & 65535) << 16u);
    const int v12 = ((int)float_to_half(__int_as_float(v7)) & 65535) | (int)((unsigned)((int)float_to_half(__int_as_float(v8)) & 65535) << 16u);
    *(int4*)&a1_y[v0] = make_int4(v9, v10, v11, v12);
  } else {
    for (int j13 = v0; j13 < s0_columns; j13++) {
      a1_y[j13] = (int)float_to_half(a0_x[j13]);
    }
  }
}
