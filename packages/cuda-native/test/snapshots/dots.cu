static __device__ __forceinline__ int max_int32(int a, int b) {
  return a > b ? a : b;
}

static __device__ __forceinline__ int mul_int32(int a, int b) {
  return (int)((unsigned)a * (unsigned)b);
}

static __device__ __forceinline__ int add_int32(int a, int b) {
  return (int)((unsigned)a + (unsigned)b);
}

static __device__ __forceinline__ int load_four(const void* address) {
  if ((unsigned long long)address % 4 == 0) { return *(const int*)address; }
  int word;
  memcpy(&word, address, sizeof word);
  return word;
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

extern "C" __global__ void __launch_bounds__(64) halyard_dots(const signed char* __restrict__ a0_w, const signed char* __restrict__ a1_x, int* a2_y, int s0_x_size0, int s1_w_stride0, unsigned points) {
  __shared__ __align__(16) int a3_partial[64];
  const unsigned point = blockIdx.x;
  const int i0 = point;
  const unsigned v0 = (unsigned)max_int32(0, (int)((unsigned)max_int32(0, s0_x_size0) >> 2u));
  const int v1 = (int)(v0 >> 6u);
  const int v2 = mul_int32(v1, 64);
  const unsigned v3 = v0 - (unsigned)v2;
  const int v4 = (int)((v3 >> 6u) + ((v3 & 63u) != 0u ? 1u : 0u));
  const int v5 = mul_int32(i0, s1_w_stride0);
  int m6 = 0;
  const int v7 = (int)threadIdx.x;
  for (int j8 = 0; j8 < v1; j8++) {
    const int v9 = mul_int32(add_int32(mul_int32(j8, 64), v7), 4);
    m6 = __dp4a(load_four(&a0_w[add_int32(v5, v9)]), load_four(&a1_x[v9]), m6);
  }
  const unsigned v10 = (unsigned)v7;
  for (int j11 = 0; j11 < v4; j11++) {
    const int v12 = mul_int32(j11, 64);
    const int v13 = add_int32(add_int32(v2, v12), v7);
    if (v10 < v3 - (unsigned)v12) {
      const int v14 = mul_int32(v13, 4);
      m6 = __dp4a(load_four(&a0_w[add_int32(v5, v14)]), load_four(&a1_x[v14]), m6);
    }
  }
  const int v15 = min_int32(32, 64);
  const int v16 = sub_int32(v15, 1);
  const int v17 = v7 & v16;
  int m18 = m6;
  for (int j19 = 0; j19 < 6; j19++) {
    const int v20 = (int)((unsigned)1 << ((unsigned)j19 & 31u));
    if (v20 >= v15) { break; }
    const int v21 = m18;
    const int v22 = __shfl_sync(0xffffffffu, v21, v17 ^ v20);
    m18 = add_int32(v21, v22);
  }
  a3_partial[v7] = m18;
  __syncthreads();
  int m23 = a3_partial[v16];
  const int v24 = (int)div_uint32(64u, (unsigned)v15);
  for (int j25 = 1; j25 < v24; j25++) {
    m23 = add_int32(m23, a3_partial[add_int32(mul_int32(j25, v15), v16)]);
  }
  __syncthreads();
  if (v7 == 0) {
    a2_y[i0] = m23;
  }
}
