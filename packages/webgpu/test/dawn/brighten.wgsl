fn load_a0_pixels(position: i32) -> i32 {
  let word = u32(position) >> 2u;
  let shift = (u32(position) & 3u) << 3u;
  return i32((a0_pixels[word] >> shift) & 255u);
}

fn bounded_tanh(x: f32) -> f32 {
  return select(tanh(clamp(x, -10.0, 10.0)), sign(x), abs(x) >= 10.0);
}

@compute @workgroup_size(64)
fn halyard_brighten(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_id) local: vec3u) {
  let in_tile = ((local.x * args.launch.inverse_tile_strides) >> vec3u(8u)) & (args.launch.tile - 1u);
  let corner = (args.launch.first_group + group) * args.launch.group_size;
  let limit = min(corner + args.launch.group_size, args.launch.size);
  let stride = args.launch.step;
  let a0_pixels_start = args.a0_pixels_start;
  let a1_bright_start = args.a1_bright_start;
  let s0_gain = args.s0_gain;
  let s1_pixels_stride0 = args.s1_pixels_stride0;
  let s2_bright_stride0 = args.s2_bright_stride0;
  let s3_zero = args.s3_zero;

  for (var point = corner + in_tile; all(point < limit); point += stride) {
    let i0 = i32(point.y);
    let i1 = i32(point.x);
    let v0: f32 = f32(load_a0_pixels(a0_pixels_start + (i0 * s1_pixels_stride0 + i1))) * s0_gain;
    a1_bright[a1_bright_start + (i0 * s2_bright_stride0 + i1)] = bounded_tanh(bitcast<f32>(bitcast<i32>(v0) ^ s3_zero));
  }
}

@group(0) @binding(0) var<storage, read> a0_pixels: array<u32>;
@group(0) @binding(1) var<storage, read_write> a1_bright: array<f32>;
@group(1) @binding(0) var<uniform> args: Arguments;

struct Arguments {
  launch: Launch,
  a0_pixels_start: i32,
  a1_bright_start: i32,
  s0_gain: f32,
  s1_pixels_stride0: i32,
  s2_bright_stride0: i32,
  s3_zero: i32,
}

struct Launch {
  first_group: vec3u,
  size: vec3u,
  group_size: vec3u,
  tile: vec3u,
  inverse_tile_strides: vec3u,
  step: vec3u,
}
