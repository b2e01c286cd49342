var<workgroup> a2_x: array<f32, 1056>;

@compute @workgroup_size(256)
fn halyard_transpose(
  @builtin(workgroup_id) group: vec3u,
  @builtin(local_invocation_id) local: vec3u
) {
  let point = args.launch.first_group + group;
  let local_index = i32(local.x);
  let i0 = i32(point.y);
  let i1 = i32(point.x);
  let a0_x_start = args.a0_x_start;
  let a1_y_start = args.a1_y_start;
  let s0_x_stride0 = args.s0_x_stride0;
  let s1_y_stride0 = args.s1_y_stride0;
  let s2_grid0 = args.s2_grid0;
  let s3_grid1 = args.s3_grid1;

  let v0: i32 = local_index;
  let v1: i32 = i32(u32(v0) >> 5u);
  let v2: i32 = v0 - v1 * 32i;
  let v3: i32 = i0 * 32i;
  let v4: i32 = i1 * 32i;
  let v5: i32 = s2_grid0 - v3;
  let v6: i32 = s3_grid1 - v4;
  let v7: bool = v2 < v5;
  let v8: i32 = v3 + v2;
  for (var j9: i32 = 0i; j9 < 4i; j9++) {
    let v10: i32 = j9 * 8i + v1;
    if (v7 && v10 < v6) {
      a2_x[v10 * 33i + v2] = a0_x[a0_x_start + ((v4 + v10) * s0_x_stride0 + v8)];
    }
  }
  workgroupBarrier();
  let v11: bool = v2 < v6;
  let v12: i32 = v4 + v2;
  let v13: i32 = v2 * 33i;
  for (var j14: i32 = 0i; j14 < 4i; j14++) {
    let v15: i32 = j14 * 8i + v1;
    if (v15 < v5 && v11) {
      a1_y[a1_y_start + ((v3 + v15) * s1_y_stride0 + v12)] = a2_x[v13 + v15];
    }
  }
}
