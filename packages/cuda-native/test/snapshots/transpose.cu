static __device__ __forceinline__ int mul_int32(int a, int b) {
  return (int)((unsigned)a * (unsigned)b);
}

static __device__ __forceinline__ int sub_int32(int a, int b) {
  return (int)((unsigned)a - (unsigned)b);
}

static __device__ __forceinline__ int add_int32(int a, int b) {
  return (int)((unsigned)a + (unsigned)b);
}

extern "C" __global__ void __launch_bounds__(256) halyard_transpose(const float* __restrict__ a0_x, float* a1_y, int s0_x_stride0, int s1_y_stride0, int s2_grid0, int s3_grid1, unsigned points, unsigned size1) {
  __shared__ __align__(16) float a2_x[1056];
  const unsigned point = blockIdx.x;
  const int i0 = point / size1;
  const int i1 = point % size1;
  const int v0 = (int)threadIdx.x;
  const int v1 = (int)((unsigned)v0 >> 5u);
  const int v2 = sub_int32(v0, mul_int32(v1, 32));
  const int v3 = mul_int32(i0, 32);
  const int v4 = mul_int32(i1, 32);
  const int v5 = sub_int32(s2_grid0, v3);
  const int v6 = sub_int32(s3_grid1, v4);
  const bool v7 = v2 < v5;
  const int v8 = add_int32(v3, v2);
  for (int j9 = 0; j9 < 4; j9++) {
    const int v10 = add_int32(mul_int32(j9, 8), v1);
    if (v7 && v10 < v6) {
      a2_x[add_int32(mul_int32(v10, 33), v2)] = a0_x[add_int32(mul_int32(add_int32(v4, v10), s0_x_stride0), v8)];
    }
  }
  __syncthreads();
  const bool v11 = v2 < v6;
  const int v12 = add_int32(v4, v2);
  const int v13 = mul_int32(v2, 33);
  for (int j14 = 0; j14 < 4; j14++) {
    const int v15 = add_int32(mul_int32(j14, 8), v1);
    if (v15 < v5 && v11) {
      a1_y[add_int32(mul_int32(add_int32(v3, v15), s1_y_stride0), v12)] = a2_x[add_int32(v13, v15)];
    }
  }
}
