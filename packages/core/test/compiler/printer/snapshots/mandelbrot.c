static inline int32_t add_int32(int32_t a, int32_t b) {
  return (int32_t)((uint32_t)a + (uint32_t)b);
}

static inline int32_t mul_int32(int32_t a, int32_t b) {
  return (int32_t)((uint32_t)a * (uint32_t)b);
}

void halyard_mandelbrot(
  uint8_t *a0_counts,
  uint32_t *a1_escaped,
  float s0_step,
  int32_t s1_counts_stride0,
  int32_t i0,
  int32_t i1
) {
  float m0 = 0.0f;
  float m1 = 0.0f;
  int32_t m2 = 0;
  const float v3 = (float)i1 * s0_step;
  const float v4 = (float)i0 * s0_step;
  for (int32_t j5 = 0; j5 < 255; j5++) {
    const float v6 = m0;
    const float v7 = m1;
    const float v8 = v6 * v6;
    const float v9 = v7 * v7;
    if (v8 + v9 > 4.0f) { break; }
    m0 = v8 - v9 + v3;
    m1 = v6 * v7 * 2.0f + v4;
    m2 = add_int32(j5, 1);
  }
  const int32_t v10 = m2;
  if (v10 < 255) {
    __sync_fetch_and_add(&a1_escaped[0], 1u);
  } else {
    a0_counts[add_int32(mul_int32(i0, s1_counts_stride0), i1)] = v10;
  }
}
