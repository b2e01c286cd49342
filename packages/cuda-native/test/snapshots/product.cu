static __device__ __forceinline__ int max_int32(int a, int b) {
  return a > b ? a : b;
}

static __device__ __forceinline__ int mul_int32(int a, int b) {
  return (int)((unsigned)a * (unsigned)b);
}

static __device__ __forceinline__ int sub_int32(int a, int b) {
  return (int)((unsigned)a - (unsigned)b);
}

static __device__ __forceinline__ int add_int32(int a, int b) {
  return (int)((unsigned)a + (unsigned)b);
}

extern "C" __global__ void __launch_bounds__(256) halyard_product(const float* __restrict__ a0_a, const float* __restrict__ a1_b, float* a2_c, int s0_a_size1, int s1_a_stride0, int s2_b_stride0, int s3_c_stride0, int s4_rows, int s5_columns, unsigned points, unsigned size1, unsigned size2) {
  __shared__ __align__(16) float a3_left[576];
  __shared__ __align__(16) float a4_right[576];
  const unsigned point = blockIdx.x;
  const int i0 = point / size2 / size1;
  const int i1 = point / size2 % size1;
  const int i2 = point % size2;
  const int v0 = max_int32(0, s0_a_size1);
  const unsigned v1 = (unsigned)v0;
  const int v2 = (int)((v1 >> 4u) + ((v1 & 15u) != 0u ? 1u : 0u));
  const int v3 = (int)threadIdx.x;
  const unsigned v4 = (unsigned)v3;
  const int v5 = (int)(v4 >> 4u);
  const int v6 = sub_int32(v3, mul_int32(v5, 16));
  const int v7 = mul_int32(v5, 2);
  const int v8 = add_int32(v7, 1);
  const int v9 = mul_int32(i1, 32);
  const int v10 = mul_int32(v6, 2);
  const int v11 = add_int32(v10, 1);
  const int v12 = mul_int32(i2, 32);
  float m13 = 0.0f;
  float m14 = 0.0f;
  float m15 = 0.0f;
  float m16 = 0.0f;
  const int v17 = sub_int32(s4_rows, v9);
  const bool v18 = v5 < v17;
  const int v19 = add_int32(mul_int32(v6, 36), v5);
  const int v20 = mul_int32(add_int32(v9, v5), s1_a_stride0);
  const int v21 = add_int32(v3, 256);
  const unsigned v22 = (unsigned)v21;
  const int v23 = (int)(v22 >> 4u);
  const int v24 = sub_int32(v21, mul_int32(v23, 16));
  const bool v25 = v23 < v17;
  const int v26 = add_int32(mul_int32(v24, 36), v23);
  const int v27 = mul_int32(add_int32(v9, v23), s1_a_stride0);
  const int v28 = (int)(v4 >> 5u);
  const int v29 = sub_int32(v3, mul_int32(v28, 32));
  const int v30 = sub_int32(s5_columns, v12);
  const bool v31 = v29 < v30;
  const int v32 = add_int32(mul_int32(v28, 36), v29);
  const int v33 = add_int32(v12, v29);
  const int v34 = (int)(v22 >> 5u);
  const int v35 = sub_int32(v21, mul_int32(v34, 32));
  const bool v36 = v35 < v30;
  const int v37 = add_int32(mul_int32(v34, 36), v35);
  const int v38 = add_int32(v12, v35);
  for (int j39 = 0; j39 < v2; j39++) {
    const int v40 = mul_int32(j39, 16);
    const int v41 = sub_int32(v0, v40);
    if (v18 && v6 < v41) {
      a3_left[v19] = a0_a[add_int32(v20, add_int32(v40, v6))];
    } else {
      a3_left[v19] = 0.0f;
    }
    if (v25 && v24 < v41) {
      a3_left[v26] = a0_a[add_int32(v27, add_int32(v40, v24))];
    } else {
      a3_left[v26] = 0.0f;
    }
    if (v31 && v28 < v41) {
      a4_right[v32] = a1_b[add_int32(mul_int32(add_int32(v40, v28), s2_b_stride0), v33)];
    } else {
      a4_right[v32] = 0.0f;
    }
    if (v36 && v34 < v41) {
      a4_right[v37] = a1_b[add_int32(mul_int32(add_int32(v40, v34), s2_b_stride0), v38)];
    } else {
      a4_right[v37] = 0.0f;
    }
    __syncthreads();
    for (int j42 = 0; j42 < 16; j42++) {
      const int v43 = mul_int32(j42, 36);
      const float v44 = a3_left[add_int32(v43, v7)];
      const float v45 = a3_left[add_int32(v43, v8)];
      const float v46 = a4_right[add_int32(v43, v10)];
      const float v47 = a4_right[add_int32(v43, v11)];
      m13 = fmaf(v44, v46, m13);
      m14 = fmaf(v44, v47, m14);
      m15 = fmaf(v45, v46, m15);
      m16 = fmaf(v45, v47, m16);
    }
    __syncthreads();
  }
  const float v48 = m13;
  const float v49 = m14;
  const float v50 = m15;
  const float v51 = m16;
  if (v7 < v17) {
    const int v52 = add_int32(v9, v7);
    if (v10 < v30) {
      a2_c[add_int32(mul_int32(v52, s3_c_stride0), add_int32(v12, v10))] = v48;
    }
    if (v11 < v30) {
      a2_c[add_int32(mul_int32(v52, s3_c_stride0), add_int32(v12, v11))] = v49;
    }
  }
  if (v8 < v17) {
    const int v53 = add_int32(v9, v8);
    if (v10 < v30) {
      a2_c[add_int32(mul_int32(v53, s3_c_stride0), add_int32(v12, v10))] = v50;
    }
    if (v11 < v30) {
      a2_c[add_int32(mul_int32(v53, s3_c_stride0), add_int32(v12, v11))] = v51;
    }
  }
}
