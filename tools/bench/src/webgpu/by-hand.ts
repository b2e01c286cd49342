// Hand-written WGSL with the schedules that Halyard picks. Every size is a constant, and nothing is bounds-checked.

/** Both factors lie in `factors`. A workgroup takes 64×64 of the result, and each invocation 4×4. */
export const productShader = (side: number): string => `
  @group(0) @binding(0) var<storage, read> factors: array<vec4f>;
  @group(0) @binding(1) var<storage, read_write> product: array<vec4f>;
  var<workgroup> left: array<vec4f, 256>;
  var<workgroup> right: array<vec4f, 256>;
  const PITCH = ${side / 4}u;

  @compute @workgroup_size(16, 16)
  fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_id) local: vec3u) {
    let flat = local.y * 16u + local.x;
    var sums = mat4x4f();
    for (var slab = 0u; slab < ${side / 16}u; slab++) {
      left[flat] = factors[(group.y * 64u + flat / 4u) * PITCH + slab * 4u + flat % 4u];
      right[flat] = factors[(${side}u + slab * 16u + local.y) * PITCH + group.x * 16u + local.x];
      workgroupBarrier();
      for (var quad = 0u; quad < 4u; quad++) {
        let a = local.y * 16u + quad;
        let b = quad * 64u + local.x;
        sums += mat4x4f(right[b], right[b + 16u], right[b + 32u], right[b + 48u])
          * mat4x4f(left[a], left[a + 4u], left[a + 8u], left[a + 12u]);
      }
      workgroupBarrier();
    }
    let corner = (group.y * 64u + local.y * 4u) * PITCH + group.x * 16u + local.x;
    product[corner] = sums[0];
    product[corner + PITCH] = sums[1];
    product[corner + 2u * PITCH] = sums[2];
    product[corner + 3u * PITCH] = sums[3];
  }`;

/** A workgroup of 64 takes a row, and folds its partial results in a tree. */
export function softmaxShader(columns: number): string {
  const fold = (name: string, combine: (a: string, b: string) => string) => `
    fn ${name}(local: u32, own: f32) -> f32 {
      partial[local] = own;
      workgroupBarrier();
      for (var half = 32u; half > 0u; half /= 2u) {
        if (local < half) { partial[local] = ${combine("partial[local]", "partial[local + half]")}; }
        workgroupBarrier();
      }
      let all = partial[0];
      workgroupBarrier();
      return all;
    }`;
  return `
    @group(0) @binding(0) var<storage, read> x: array<f32>;
    @group(0) @binding(1) var<storage, read_write> y: array<f32>;
    var<workgroup> partial: array<f32, 64>;
    ${fold("largest", (a, b) => `max(${a}, ${b})`)}
    ${fold("total", (a, b) => `${a} + ${b}`)}

    @compute @workgroup_size(64)
    fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_id) local: vec3u) {
      let first = group.x * ${columns}u + local.x;
      let end = (group.x + 1u) * ${columns}u;
      var top = x[first];
      for (var at = first + 64u; at < end; at += 64u) { top = max(top, x[at]); }
      top = largest(local.x, top);
      var sum = 0.0;
      for (var at = first; at < end; at += 64u) { sum += exp(x[at] - top); }
      sum = total(local.x, sum);
      for (var at = first; at < end; at += 64u) { y[at] = exp(x[at] - top) / sum; }
    }`;
}

/** An invocation fills one word. WGSL lets this instruction round either way, where Halyard's cast must take the nearest. */
export const CAST_SHADER = `
  @group(0) @binding(0) var<storage, read> floats: array<vec2f>;
  @group(0) @binding(1) var<storage, read_write> halves: array<u32>;

  @compute @workgroup_size(64)
  fn main(@builtin(global_invocation_id) id: vec3u) {
    halves[id.x] = pack2x16float(floats[id.x]);
  }`;
