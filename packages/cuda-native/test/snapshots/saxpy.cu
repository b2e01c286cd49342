static __device__ __forceinline__ int mul_int32(int a, int b) {
  return (int)((unsigned)a * (unsigned)b);
}

static __device__ __forceinline__ int sub_int32(int a, int b) {
  return (int)((unsigned)a - (unsigned)b);
}

extern "C" __global__ void __launch_bounds__(256) halyard_saxpy(const float* __restrict__ a0_x, float* __restrict__ a1_y, float s0_a, int s1_columns, unsigned points) {
  const unsigned point = blockIdx.x * 256 + threadIdx.x;
  if (point >= points) { return; }
  const int i0 = point;
  const int v0 = mul_int32(i0, 4);
  if (sub_int32(s1_columns, v0) >= 4) {
    const int4 v1_words = *(const int4*)&a0_x[v0];
    const int v1 = v1_words.x, v2 = v1_words.y, v3 = v1_words.z, v4 = v1_words.w;
    const int4 v5_words = *(const int4*)&a1_y[v0];
    const int v5 = v5_words.x, v6 = v5_words.y, v7 = v5_words.z, v8 = v5_words.w;
    *(int4*)&a1_y[v0] = make_int4(__float_as_int(s0_a * __int_as_float(v1) + __int_as_float(v5)), __float_as_int(s0_a * __int_as_float(v2) + __int_as_float(v6)), __float_as_int(s0_a * __int_as_float(v3) + __int_as_float(v7)), __float_as_int(s0_a * __int_as_float(v4) + __int_as_float(v8)));
  } else {
    for (int j9 = v0; j9 < s1_columns; j9++) {
      a1_y[j9] = s0_a * a0_x[j9] + a1_y[j9];
    }
  }
}
