extern "C" __global__ void __launch_bounds__(256) halyard_saxpy(const float* __restrict__ a0_x, float* __restrict__ a1_y, float s0_a, unsigned points) {
  const unsigned tiles = points / 1024;
  const bool s1_together = blockIdx.x < tiles;
  const unsigned point = (s1_together ? blockIdx.x * 4 : blockIdx.x + tiles * 3) * 256 + threadIdx.x;
  const int s2_i0_lane1 = (point + 256);
  const int s3_i0_lane2 = (point + 512);
  const int s4_i0_lane3 = (point + 768);
  if (point >= points) { return; }
  const int i0 = point;
  if (s1_together) {
    const float v0 = s0_a * a0_x[s2_i0_lane1] + a1_y[s2_i0_lane1];
    const float v1 = s0_a * a0_x[s3_i0_lane2] + a1_y[s3_i0_lane2];
    const float v2 = s0_a * a0_x[s4_i0_lane3] + a1_y[s4_i0_lane3];
    a1_y[i0] = s0_a * a0_x[i0] + a1_y[i0];
    a1_y[s2_i0_lane1] = v0;
    a1_y[s3_i0_lane2] = v1;
    a1_y[s4_i0_lane3] = v2;
  } else {
    a1_y[i0] = s0_a * a0_x[i0] + a1_y[i0];
  }
}
