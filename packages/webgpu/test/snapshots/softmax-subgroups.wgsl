enable subgroups;

var<workgroup> a2_partial: array<i32, 64>;

@compute @workgroup_size(64)
fn halyard_softmax(
  @builtin(workgroup_id) group: vec3u,
  @builtin(subgroup_size) subgroup_size: u32,
  @builtin(subgroup_id) subgroup: u32,
  @builtin(subgroup_invocation_id) lane: u32
) {
  let point = args.launch.first_group + group;
  let local_index = i32(subgroup * subgroup_size + lane);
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
  let v14: i32 = min(i32(subgroup_size), 64i);
  let v15: i32 = v14 - 1i;
  let v16: i32 = v8 & v15;
  var m17: f32 = m7;
  for (var j18: i32 = 0i; j18 < 6i; j18++) {
    let v19: i32 = i32(u32(1i) << (u32(j18) & 31u));
    if (v19 >= v14) { break; }
    let v20: f32 = m17;
    let v21: f32 = subgroupShuffle(v20, u32(v16 ^ v19));
    m17 = max(v20, v21);
  }
  a2_partial[v8] = bitcast<i32>(m17);
  workgroupBarrier();
  var m22: f32 = bitcast<f32>(a2_partial[v15]);
  let v23: i32 = i32(64u / u32(v14));
  for (var j24: i32 = 1i; j24 < v23; j24++) {
    m22 = max(m22, bitcast<f32>(a2_partial[j24 * v14 + v15]));
  }
  workgroupBarrier();
  let v25: f32 = m22;
  var m26: f32 = 0.0f;
  for (var j27: i32 = 0i; j27 < v1; j27++) {
    let v28: f32 = bitcast<f32>(bitcast<i32>(a0_x[a0_x_start + (v5 + (j27 * 64i + v8))] - v25) ^ s3_zero);
    m26 = bitcast<f32>(bitcast<i32>(m26 + exp(v28)) ^ s3_zero);
  }
  for (var j29: i32 = 0i; j29 < v4; j29++) {
    let v30: i32 = j29 * 64i;
    let v31: i32 = v2 + v30 + v8;
    if (v10 < v3 - u32(v30)) {
      let v32: f32 = bitcast<f32>(bitcast<i32>(a0_x[a0_x_start + (v5 + v31)] - v25) ^ s3_zero);
      m26 = bitcast<f32>(bitcast<i32>(m26 + exp(v32)) ^ s3_zero);
    }
  }
  var m33: f32 = m26;
  for (var j34: i32 = 0i; j34 < 6i; j34++) {
    let v35: i32 = i32(u32(1i) << (u32(j34) & 31u));
    if (v35 >= v14) { break; }
    let v36: f32 = m33;
    let v37: f32 = subgroupShuffle(v36, u32(v16 ^ v35));
    m33 = bitcast<f32>(bitcast<i32>(v36 + v37) ^ s3_zero);
  }
  a2_partial[v8] = bitcast<i32>(m33);
  workgroupBarrier();
  var m38: f32 = bitcast<f32>(a2_partial[v15]);
  for (var j39: i32 = 1i; j39 < v23; j39++) {
    let v40: f32 = bitcast<f32>(bitcast<i32>(m38 + bitcast<f32>(a2_partial[j39 * v14 + v15])) ^ s3_zero);
    m38 = v40;
  }
  workgroupBarrier();
  let v41: i32 = i0 * s2_y_stride0;
  let v42: f32 = bitcast<f32>(bitcast<i32>(m38) ^ s3_zero);
  for (var j43: i32 = 0i; j43 < v1; j43++) {
    let v44: i32 = j43 * 64i + v8;
    let v45: f32 = bitcast<f32>(bitcast<i32>(a0_x[a0_x_start + (v5 + v44)] - v25) ^ s3_zero);
    a1_y[a1_y_start + (v41 + v44)] = exp(v45) / v42;
  }
  for (var j46: i32 = 0i; j46 < v4; j46++) {
    let v47: i32 = j46 * 64i;
    let v48: i32 = v2 + v47 + v8;
    if (v10 < v3 - u32(v47)) {
      let v49: f32 = bitcast<f32>(bitcast<i32>(a0_x[a0_x_start + (v5 + v48)] - v25) ^ s3_zero);
      a1_y[a1_y_start + (v41 + v48)] = exp(v49) / v42;
    }
  }
}
