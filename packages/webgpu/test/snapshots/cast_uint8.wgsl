fn saturate_i32(x: f32) -> i32 {
  let is_nan = (bitcast<u32>(x) & 0x7fffffffu) > 0x7f800000u;
  return select(select(i32(x), 2147483647i, x >= 2147483648.0), 0i, is_nan);
}

fn store_a1_y(position: i32, value: i32) {
  let word = u32(position) >> 2u;
  let shift = (u32(position) & 3u) << 3u;
  atomicAnd(&a1_y[word], ~(255u << shift));
  atomicOr(&a1_y[word], (u32(value) & 255u) << shift);
}

@compute @workgroup_size(64)
fn halyard_cast_uint8(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_id) local: vec3u) {
  let in_tile = local.x;
  let corner = (args.launch.first_group.x + group.x) * args.launch.group_size.x;
  let limit = min(corner + args.launch.group_size.x, args.launch.size.x);
  let stride = args.launch.step.x;
  let a0_x_start = args.a0_x_start;
  let a1_y_start = args.a1_y_start;
  let s0_columns = args.s0_columns;

  for (var point = corner + in_tile; point < limit; point += stride) {
    let i0 = i32(point);
    let v0: i32 = i0 * 4i;
    if (s0_columns - v0 >= 4i) {
      let v1: i32 = (saturate_i32(a0_x[a0_x_start + v0]) & 255i) | i32(u32(saturate_i32(a0_x[a0_x_start + (v0 + 1i)]) & 255i) << 8u);
      let v2: i32 = v1 | i32(u32(saturate_i32(a0_x[a0_x_start + (v0 + 2i)]) & 255i) << 16u) | i32(u32(saturate_i32(a0_x[a0_x_start + (v0 + 3i)]) & 255i) << 24u);
      atomicStore(&a1_y[u32(a1_y_start + v0) >> 2u], bitcast<u32>(v2));
    } else {
      for (var j3: i32 = v0; j3 < s0_columns; j3++) {
        store_a1_y(a1_y_start + j3, saturate_i32(a0_x[a0_x_start + j3]));
      }
    }
  }
}
