static inline int32_t rem_int32(int32_t a, int32_t b) {
  return a % (b == 0 || (a == -2147483647 - 1 && b == -1) ? 1 : b);
}

static inline int32_t min_int32(int32_t a, int32_t b) {
  return a < b ? a : b;
}

static inline float bitcast_uint32_float32(uint32_t a) {
  union { uint32_t from; float to; } bits = { a };
  return bits.to;
}

void halyard_pixels(
  image t0_source,
  image t1_target,
  int32_t s0_n,
  int32_t s1_source_height,
  int32_t s2_source_width,
  int32_t i0,
  int32_t i1
) {
  const uint32_t v0 = (uint32_t)s1_source_height;
  const uint32_t v1 = (uint32_t)s2_source_width;
  const int32_t v2 = min_int32(rem_int32(i0, s0_n), 7);
  const int32_t v3 = (int32_t)((uint32_t)i1 << ((uint32_t)s0_n & 31u));
  const bool v4 = (uint32_t)v2 < v0 && (uint32_t)v3 < v1;
  const uint32_t v5 = 4286578688u;
  const float v6 = (v4 ? load_pixel(t0_source, v3, v2).x : 0.0f) > 0.1f ? expf(fmodf(v4 ? load_pixel(t0_source, v3, v2).y : 0.0f, 0.25f)) : bitcast_uint32_float32(v5);
  store_pixel(t1_target, i1, i0, v6, 0.0f, 0.0f, 0.0f);
}
