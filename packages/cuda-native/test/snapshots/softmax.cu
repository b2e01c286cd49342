static __device__ __forceinline__ int max_int32(int a, int b) {
  return a > b ? a : b;
}

static __device__ __forceinline__ int mul_int32(int a, int b) {
  return (int)((unsigned)a * (unsigned)b);
}

static __device__ __forceinline__ int add_int32(int a, int b) {
  return (int)((unsigned)a + (unsigned)b);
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

extern "C" __global__ void __launch_bounds__(64) halyard_softmax(const float* __restrict__ a0_x, float* a1_y, int s0_x_size1, int s1_x_stride0, int s2_y_stride0, unsigned points) {
  __shared__ __align__(16) int a2_partial[64];
  const unsigned point = blockIdx.x;
  const int i0 = point;
  const unsigned v0 = (unsigned)max_int32(0, s0_x_size1);
  const int v1 = (int)(v0 >> 6u);
  const int v2 = mul_int32(v1, 64);
  const unsigned v3 = v0 - (unsigned)v2;
  const int v4 = (int)((v3 >> 6u) + ((v3 & 63u) != 0u ? 1u : 0u));
  const int v5 = mul_int32(i0, s1_x_stride0);
  const unsigned v6 = 4286578688u;
  float m7 = __uint_as_float(v6);
  const int v8 = (int)threadIdx.x;
  for (int j9 = 0; j9 < v1; j9++) {
    m7 = fmaxf(m7, a0_x[add_int32(v5, add_int32(mul_int32(j9, 64), v8))]);
  }
  const unsigned v10 = (unsigned)v8;
  for (int j11 = 0; j11 < v4; j11++) {
    const int v12 = mul_int32(j11, 64);
    const int v13 = add_int32(add_int32(v2, v12), v8);
    if (v10 < v3 - (unsigned)v12) {
      m7 = fmaxf(m7, a0_x[add_int32(v5, v13)]);
    }
  }
  const int v14 = min_int32(32, 64);
  const int v15 = sub_int32(v14, 1);
  const int v16 = v8 & v15;
  float m17 = m7;
  for (int j18 = 0; j18 < 6; j18++) {
    const int v19 = (int)((unsigned)1 << ((unsigned)j18 & 31u));
    if (v19 >= v14) { break; }
    const float v20 = m17;
    const float v21 = __shfl_sync(0xffffffffu, v20, v16 ^ v19);
    m17 = fmaxf(v20, v21);
  }
  a2_partial[v8] = __float_as_int(m17);
  __syncthreads();
  float m22 = __int_as_float(a2_partial[v15]);
  const int v23 = (int)div_uint32(64u, (unsigned)v14);
  for (int j24 = 1; j24 < v23; j24++) {
    const float v25 = fmaxf(m22, __int_as_float(a2_partial[add_int32(mul_int32(j24, v14), v15)]));
    m22 = v25;
  }
  __syncthreads();
  const float v26 = m22;
  float m27 = 0.0f;
  for (int j28 = 0; j28 < v1; j28++) {
    m27 = m27 + expf(a0_x[add_int32(v5, add_int32(mul_int32(j28, 64), v8))] - v26);
  }
  for (int j29 = 0; j29 < v4; j29++) {
    const int v30 = mul_int32(j29, 64);
    const int v31 = add_int32(add_int32(v2, v30), v8);
    if (v10 < v3 - (unsigned)v30) {
      m27 = m27 + expf(a0_x[add_int32(v5, v31)] - v26);
    }
  }
  float m32 = m27;
  for (int j33 = 0; j33 < 6; j33++) {
    const int v34 = (int)((unsigned)1 << ((unsigned)j33 & 31u));
    if (v34 >= v14) { break; }
    const float v35 = m32;
    const float v36 = __shfl_sync(0xffffffffu, v35, v16 ^ v34);
    m32 = v35 + v36;
  }
  a2_partial[v8] = __float_as_int(m32);
  __syncthreads();
  float m37 = __int_as_float(a2_partial[v15]);
  for (int j38 = 1; j38 < v23; j38++) {
    m37 = m37 + __int_as_float(a2_partial[add_int32(mul_int32(j38, v14), v15)]);
  }
  __syncthreads();
  const float v39 = m37;
  const int v40 = mul_int32(i0, s2_y_stride0);
  for (int j41 = 0; j41 < v1; j41++) {
    const int v42 = add_int32(mul_int32(j41, 64), v8);
    a1_y[add_int32(v40, v42)] = expf(a0_x[add_int32(v5, v42)] - v26) / v39;
  }
  for (int j43 = 0; j43 < v4; j43++) {
    const int v44 = mul_int32(j43, 64);
    const int v45 = add_int32(add_int32(v2, v44), v8);
    if (v10 < v3 - (unsigned)v44) {
      a1_y[add_int32(v40, v45)] = expf(a0_x[add_int32(v5, v45)] - v26) / v39;
    }
  }
}
