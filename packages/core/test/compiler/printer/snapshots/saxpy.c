void halyard_saxpy(
  float *a0_x,
  float *a1_y,
  float s0_a,
  int32_t i0
) {
  a1_y[i0] = s0_a * a0_x[i0] + a1_y[i0];
}
