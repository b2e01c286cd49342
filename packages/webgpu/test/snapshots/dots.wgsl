fn load_four_a0_w(position: i32) -> i32 {
  let word = u32(position) >> 2u;
  let shift = (u32(position) & 3u) << 3u;
  return i32((a0_w[word] >> shift) | (a0_w[u32(position + 3i) >> 2u] << ((32u - shift) & 31u)));
}

fn load_four_a1_x(position: i32) -> i32 {
  let word = u32(position) >> 2u;
  let shift = (u32(position) & 3u) << 3u;
  return i32((a1_x[word] >> shift) | (a1_x[u32(position + 3i) >> 2u] << ((32u - shift) & 31u)));
}

var<workgroup> a3_partial: array<i32, 64>;

@compute @workgroup_size(64)
fn halyard_dots(
  @builtin(workgroup_id) group: vec3u,
  @builtin(local_invocation_id) local: vec3u
) {
  let point = args.launch.first_group + group;
  let local_index = i32(local.x);
  let i0 = i32(point.x);
  let a0_w_start = args.a0_w_start;
  let a1_x_start = args.a1_x_start;
  let a2_y_start = args.a2_y_start;
  let s0_x_size0 = args.s0_x_size0;
  let s1_w_stride0 = args.s1_w_stride0;
  let v0: u32 = u32(max(0i, i32(u32(max(0i, s0_x_size0)) >> 2u)));
  let v1: i32 = i32(v0 >> 6u);
  let v2: i32 = v1 * 64i;
  let v3: u32 = v0 - u32(v2);
  let v4: i32 = i32((v3 >> 6u) + select(0u, 1u, (v3 & 63u) != 0u));
  let v5: i32 = i0 * s1_w_stride0;
  var m6: i32 = 0i;
  let v7: i32 = local_index;
  for (var j8: i32 = 0i; j8 < v1; j8++) {
    let v9: i32 = (j8 * 64i + v7) * 4i;
    let v10: i32 = m6 + dot4I8Packed(bitcast<u32>(load_four_a0_w(a0_w_start + (v5 + v9))), bitcast<u32>(load_four_a1_x(a1_x_start + v9)));
    m6 = v10;
  }
  let v11: u32 = u32(v7);
  for (var j12: i32 = 0i; j12 < v4; j12++) {
    let v13: i32 = j12 * 64i;
    let v14: i32 = v2 + v13 + v7;
    if (v11 < v3 - u32(v13)) {
      let v15: i32 = v14 * 4i;
      let v16: i32 = m6 + dot4I8Packed(bitcast<u32>(load_four_a0_w(a0_w_start + (v5 + v15))), bitcast<u32>(load_four_a1_x(a1_x_start + v15)));
      m6 = v16;
    }
  }
  a3_partial[v7] = m6;
  workgroupBarrier();
  if (v7 < 8i) {
    let v17: i32 = v7 * 8i;
    var m18: i32 = a3_partial[v17];
    for (var j19: i32 = 1i; j19 < 8i; j19++) {
      m18 = m18 + a3_partial[v17 + j19];
    }
    a3_partial[v17 + 7i] = m18;
  }
  workgroupBarrier();
  var m20: i32 = a3_partial[7i];
  for (var j21: i32 = 1i; j21 < 8i; j21++) {
    m20 = m20 + a3_partial[j21 * 8i + 7i];
  }
  workgroupBarrier();
  if (v7 == 0i) {
    a2_y[a2_y_start + i0] = m20;
  }
}
