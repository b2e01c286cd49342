#pragma OPENCL FP_CONTRACT OFF

kernel void halyard_saxpy(
  global const float *a0_x, ulong a0_x_offset,
  global float *a1_y, ulong a1_y_offset,
  float s0_a,
  uint4 grid
) {
  uint point = get_global_id(0);
  if (point >= grid.w) return;
  const int i0 = point;
  a0_x += a0_x_offset;
  a1_y += a1_y_offset;

  a1_y[i0] = s0_a * a0_x[i0] + a1_y[i0];
}
