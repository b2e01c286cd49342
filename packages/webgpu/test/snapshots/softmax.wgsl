var<workgroup> a2_partial: array<i32, 64>;

@compute @workgroup_size(64)
fn halyard_softmax(
  @builtin(workgroup_id) group: vec3u,
  @builtin(local_invocation_id) local: vec3u
) {
  let point = args.launch.first_group + group;
  let local_index = i32(local.x);
  let i0 = i32(point.x);
  let a0_x_start = args.a0_x_start;
  let a1_y_start = args.a1_y_start;
  let s0_x_size1 = args.s0_x_size1;
  let s1_x_stride0 = args.s1_x_stride0;
  let s2_y_stride0 = args.s2_y_stride0;
  let s3_zero = args.s3_zero;
  let v0: u32 = u32(max(0i, s0_x_size1));
  let v1: i32 = i32(v0 >> 6u);
  let v2: i32 = v1 * 64i;
  let v3: u32 = v0 - u32(v2);
  let v4: i32 = i32((v3 >> 6u) + select(0u, 1u, (v3 & 63u) != 0u));
  let v5: i32 = i0 * s1_x_stride0;
  let v6: u32 = 4286578688u;
  var m7: f32 = bitcast<f32>(v6);
  let v8: i32 = local_index;
  for (var j9: i32 = 0i; j9 < v1; j9++) {
    m7 = max(m7, a0_x[a0_x_start + (v5 + (j9 * 64i + v8))]);
  }
  let v10: u32 = u32(v8);
  for (var j11: i32 = 0i; j11 < v4; j11++) {
    let v12: i32 = j11 * 64i;
    let v13: i32 = v2 + v12 + v8;
    if (v10 < v3 - u32(v12)) {
      m7 = max(m7, a0_x[a0_x_start + (v5 + v13)]);
    }
  }
  a2_partial[v8] = bitcast<i32>(m7);
  workgroupBarrier();
  let v14: bool = v8 < 8i;
  if (v14) {
    let v15: i32 = v8 * 8i;
    var m16: f32 = bitcast<f32>(a2_partial[v15]);
    for (var j17: i32 = 1i; j17 < 8i; j17++) {
      m16 = max(m16, bitcast<f32>(a2_partial[v15 + j17]));
    }
    a2_partial[v15 + 7i] = bitcast<i32>(m16);
  }
  workgroupBarrier();
  var m18: f32 = bitcast<f32>(a2_partial[7i]);
  for (var j19: i32 = 1i; j19 < 8i; j19++) {
    m18 = max(m18, bitcast<f32>(a2_partial[j19 * 8i + 7i]));
  }
  workgroupBarrier();
  let v20: f32 = m18;
  var m21: f32 = 0.0f;
  for (var j22: i32 = 0i; j22 < v1; j22++) {
    let v23: f32 = bitcast<f32>(bitcast<i32>(a0_x[a0_x_start + (v5 + (j22 * 64i + v8))] - v20) ^ s3_zero);
    m21 = bitcast<f32>(bitcast<i32>(m21 + exp(v23)) ^ s3_zero);
  }
  for (var j24: i32 = 0i; j24 < v4; j24++) {
    let v25: i32 = j24 * 64i;
    let v26: i32 = v2 + v25 + v8;
    if (v10 < v3 - u32(v25)) {
      let v27: f32 = bitcast<f32>(bitcast<i32>(a0_x[a0_x_start + (v5 + v26)] - v20) ^ s3_zero);
      m21 = bitcast<f32>(bitcast<i32>(m21 + exp(v27)) ^ s3_zero);
    }
  }
  a2_partial[v8] = bitcast<i32>(m21);
  workgroupBarrier();
  if (v14) {
    let v28: i32 = v8 * 8i;
    var m29: f32 = bitcast<f32>(a2_partial[v28]);
    for (var j30: i32 = 1i; j30 < 8i; j30++) {
      let v31: f32 = bitcast<f32>(bitcast<i32>(m29 + bitcast<f32>(a2_partial[v28 + j30])) ^ s3_zero);
      m29 = v31;
    }
    a2_partial[v28 + 7i] = bitcast<i32>(m29);
  }
  workgroupBarrier();
  var m32: f32 = bitcast<f32>(a2_partial[7i]);
  for (var j33: i32 = 1i; j33 < 8i; j33++) {
    let v34: f32 = bitcast<f32>(bitcast<i32>(m32 + bitcast<f32>(a2_partial[j33 * 8i + 7i])) ^ s3_zero);
    m32 = v34;
  }
  workgroupBarrier();
  let v35: i32 = i0 * s2_y_stride0;
  let v36: f32 = bitcast<f32>(bitcast<i32>(m32) ^ s3_zero);
  for (var j37: i32 = 0i; j37 < v1; j37++) {
    let v38: i32 = j37 * 64i + v8;
    let v39: f32 = bitcast<f32>(bitcast<i32>(a0_x[a0_x_start + (v5 + v38)] - v20) ^ s3_zero);
    a1_y[a1_y_start + (v35 + v38)] = exp(v39) / v36;
  }
  for (var j40: i32 = 0i; j40 < v4; j40++) {
    let v41: i32 = j40 * 64i;
    let v42: i32 = v2 + v41 + v8;
    if (v10 < v3 - u32(v41)) {
      let v43: f32 = bitcast<f32>(bitcast<i32>(a0_x[a0_x_start + (v5 + v42)] - v20) ^ s3_zero);
      a1_y[a1_y_start + (v35 + v42)] = exp(v43) / v36;
    }
  }
}
