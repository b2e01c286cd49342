static __device__ __forceinline__ int mul_int32(int a, int b) {
  return (int)((unsigned)a * (unsigned)b);
}

static __device__ __forceinline__ int add_int32(int a, int b) {
  return (int)((unsigned)a + (unsigned)b);
}

static __device__ __forceinline__ unsigned short float_to_half(float value) {
  unsigned short result;
  asm("cvt.rn.f16.f32 %0, %1;" : "=h"(result) : "f"(value));
  return result;
}

extern "C" __global__ void __launch_bounds__(256) halyard_lowerTriangle(const float* __restrict__ a0_x, unsigned short* __restrict__ a1_y, int s0_x_stride0, int s1_y_stride0, unsigned points, unsigned size1) {
  const unsigned point = blockIdx.x * 256 + threadIdx.x;
  if (point >= points) { return; }
  const int i0 = point / size1;
  const int i1 = point % size1;
  if (i1 <= i0) {
    a1_y[add_int32(mul_int32(i0, s1_y_stride0), i1)] = float_to_half(a0_x[add_int32(mul_int32(i0, s0_x_stride0), i1)]);
  }
}
