static __device__ __forceinline__ int max_int32(int a, int b) {
  return a > b ? a : b;
}

static __device__ __forceinline__ int mul_int32(int a, int b) {
  return (int)((unsigned)a * (unsigned)b);
}

static __device__ __forceinline__ int min_int32(int a, int b) {
  return a < b ? a : b;
}

static __device__ __forceinline__ int sub_int32(int a, int b) {
  return (int)((unsigned)a - (unsigned)b);
}

static __device__ __forceinline__ unsigned div_uint32(unsigned a, unsigned b) {
  return a / (b == 0u ? 1u : b);
}

static __device__ __forceinline__ int add_int32(int a, int b) {
  return (int)((unsigned)a + (unsigned)b);
}

extern "C" __global__ void __launch_bounds__(64) halyard_prefixes(const float* __restrict__ a0_x, float* a1_y, int s0_x_size1, int s1_x_stride0, int s2_y_stride0, unsigned points) {
  __shared__ __align__(16) int a2_partial[64];
  const unsigned point = blockIdx.x;
  const int i0 = point;
  const unsigned v0 = (unsigned)max_int32(0, s0_x_size1);
  const int v1 = (int)(v0 >> 6u);
  const int v2 = mul_int32(v1, 64);
  const unsigned v3 = v0 - (unsigned)v2;
  const int v4 = (int)((v3 >> 6u) + ((v3 & 63u) != 0u ? 1u : 0u));
  const int v5 = mul_int32(i0, s1_x_stride0);
  const int v6 = mul_int32(i0, s2_y_stride0);
  float m7 = 0.0f;
  const int v8 = (int)threadIdx.x;
  const int v9 = min_int32(32, 64);
  const int v10 = sub_int32(v9, 1);
  const int v11 = v8 & v10;
  const int v12 = (int)div_uint32(64u, (unsigned)v9);
  for (int j13 = 0; j13 < v1; j13++) {
    const int v14 = add_int32(mul_int32(j13, 64), v8);
    float m15 = 0.0f;
    m15 = a0_x[add_int32(v5, v14)];
    float m16 = m15;
    for (int j17 = 0; j17 < 6; j17++) {
      const int v18 = (int)((unsigned)1 << ((unsigned)j17 & 31u));
      if (v18 >= v9) { break; }
      const float v19 = m16;
      const float v20 = __shfl_sync(0xffffffffu, v19, max_int32(sub_int32(v11, v18), 0));
      m16 = v19 + (v11 >= v18 ? v20 : 0.0f);
    }
    a2_partial[v8] = __float_as_int(m16);
    __syncthreads();
    float m21 = 0.0f;
    float m22 = 0.0f;
    for (int j23 = 0; j23 < v12; j23++) {
      const int v24 = add_int32(mul_int32(j23, v9), v10);
      m22 = m22 + __int_as_float(a2_partial[v24]);
      m21 = v24 < v8 ? m22 : m21;
    }
    const float v25 = m21 + __int_as_float(a2_partial[v8]);
    __syncthreads();
    const float v26 = m7;
    m7 = v26 + m22;
    a1_y[add_int32(v6, v14)] = v26 + v25;
  }
  const unsigned v27 = (unsigned)v8;
  for (int j28 = 0; j28 < v4; j28++) {
    const int v29 = mul_int32(j28, 64);
    const bool v30 = v27 < v3 - (unsigned)v29;
    const int v31 = add_int32(add_int32(v2, v29), v8);
    float m32 = 0.0f;
    if (v30) {
      m32 = a0_x[add_int32(v5, v31)];
    }
    float m33 = m32;
    for (int j34 = 0; j34 < 6; j34++) {
      const int v35 = (int)((unsigned)1 << ((unsigned)j34 & 31u));
      if (v35 >= v9) { break; }
      const float v36 = m33;
      const float v37 = __shfl_sync(0xffffffffu, v36, max_int32(sub_int32(v11, v35), 0));
      m33 = v36 + (v11 >= v35 ? v37 : 0.0f);
    }
    a2_partial[v8] = __float_as_int(m33);
    __syncthreads();
    float m38 = 0.0f;
    float m39 = 0.0f;
    for (int j40 = 0; j40 < v12; j40++) {
      const int v41 = add_int32(mul_int32(j40, v9), v10);
      m39 = m39 + __int_as_float(a2_partial[v41]);
      m38 = v41 < v8 ? m39 : m38;
    }
    const float v42 = m38 + __int_as_float(a2_partial[v8]);
    __syncthreads();
    const float v43 = m7;
    const float v44 = v43 + v42;
    m7 = v43 + m39;
    if (v30) {
      a1_y[add_int32(v6, v31)] = v44;
    }
  }
}
