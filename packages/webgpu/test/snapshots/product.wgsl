var<workgroup> a3_left: array<f32, 576>;
var<workgroup> a4_right: array<f32, 576>;

@compute @workgroup_size(256)
fn halyard_product(
  @builtin(workgroup_id) group: vec3u,
  @builtin(local_invocation_id) local: vec3u
) {
  let point = args.launch.first_group + group;
  let local_index = i32(local.x);
  let i0 = i32(point.z);
  let i1 = i32(point.y);
  let i2 = i32(point.x);
  let a0_a_start = args.a0_a_start;
  let a1_b_start = args.a1_b_start;
  let a2_c_start = args.a2_c_start;
  let s0_a_size1 = args.s0_a_size1;
  let s1_a_stride0 = args.s1_a_stride0;
  let s2_b_stride0 = args.s2_b_stride0;
  let s3_c_stride0 = args.s3_c_stride0;
  let s4_rows = args.s4_rows;
  let s5_columns = args.s5_columns;
  let v0: i32 = max(0i, s0_a_size1);
  let v1: u32 = u32(v0);
  let v2: i32 = i32((v1 >> 4u) + select(0u, 1u, (v1 & 15u) != 0u));
  let v3: i32 = local_index;
  let v4: u32 = u32(v3);
  let v5: i32 = i32(v4 >> 4u);
  let v6: i32 = v3 - v5 * 16i;
  let v7: i32 = v5 * 2i;
  let v8: i32 = v7 + 1i;
  let v9: i32 = i1 * 32i;
  let v10: i32 = v6 * 2i;
  let v11: i32 = v10 + 1i;
  let v12: i32 = i2 * 32i;
  var m13: f32 = 0.0f;
  var m14: f32 = 0.0f;
  var m15: f32 = 0.0f;
  var m16: f32 = 0.0f;
  let v17: i32 = s4_rows - v9;
  let v18: bool = v5 < v17;
  let v19: i32 = v6 * 36i + v5;
  let v20: i32 = (v9 + v5) * s1_a_stride0;
  let v21: i32 = v3 + 256i;
  let v22: u32 = u32(v21);
  let v23: i32 = i32(v22 >> 4u);
  let v24: i32 = v21 - v23 * 16i;
  let v25: bool = v23 < v17;
  let v26: i32 = v24 * 36i + v23;
  let v27: i32 = (v9 + v23) * s1_a_stride0;
  let v28: i32 = i32(v4 >> 5u);
  let v29: i32 = v3 - v28 * 32i;
  let v30: i32 = s5_columns - v12;
  let v31: bool = v29 < v30;
  let v32: i32 = v28 * 36i + v29;
  let v33: i32 = v12 + v29;
  let v34: i32 = i32(v22 >> 5u);
  let v35: i32 = v21 - v34 * 32i;
  let v36: bool = v35 < v30;
  let v37: i32 = v34 * 36i + v35;
  let v38: i32 = v12 + v35;
  for (var j39: i32 = 0i; j39 < v2; j39++) {
    let v40: i32 = j39 * 16i;
    let v41: i32 = v0 - v40;
    if (v18 && v6 < v41) {
      a3_left[v19] = a0_a[a0_a_start + (v20 + (v40 + v6))];
    } else {
      a3_left[v19] = 0.0f;
    }
    if (v25 && v24 < v41) {
      a3_left[v26] = a0_a[a0_a_start + (v27 + (v40 + v24))];
    } else {
      a3_left[v26] = 0.0f;
    }
    if (v31 && v28 < v41) {
      a4_right[v32] = a1_b[a1_b_start + ((v40 + v28) * s2_b_stride0 + v33)];
    } else {
      a4_right[v32] = 0.0f;
    }
    if (v36 && v34 < v41) {
      a4_right[v37] = a1_b[a1_b_start + ((v40 + v34) * s2_b_stride0 + v38)];
    } else {
      a4_right[v37] = 0.0f;
    }
    workgroupBarrier();
    for (var j42: i32 = 0i; j42 < 16i; j42++) {
      let v43: i32 = j42 * 36i;
      let v44: f32 = a3_left[v43 + v7];
      let v45: f32 = a3_left[v43 + v8];
      let v46: f32 = a4_right[v43 + v10];
      let v47: f32 = a4_right[v43 + v11];
      m13 = fma(v44, v46, m13);
      m14 = fma(v44, v47, m14);
      m15 = fma(v45, v46, m15);
      m16 = fma(v45, v47, m16);
    }
    workgroupBarrier();
  }
  let v48: f32 = m13;
  let v49: f32 = m14;
  let v50: f32 = m15;
  let v51: f32 = m16;
  if (v7 < v17) {
    let v52: i32 = v9 + v7;
    if (v10 < v30) {
      a2_c[a2_c_start + (v52 * s3_c_stride0 + (v12 + v10))] = v48;
    }
    if (v11 < v30) {
      a2_c[a2_c_start + (v52 * s3_c_stride0 + (v12 + v11))] = v49;
    }
  }
  if (v8 < v17) {
    let v53: i32 = v9 + v8;
    if (v10 < v30) {
      a2_c[a2_c_start + (v53 * s3_c_stride0 + (v12 + v10))] = v50;
    }
    if (v11 < v30) {
      a2_c[a2_c_start + (v53 * s3_c_stride0 + (v12 + v11))] = v51;
    }
  }
}
