// WGSL's pow may be exp2(y * log2(x)). That has no value for x <= 0, and misses whole results: 10² can be 99.99999.
// The kernel language's pow is C's, and is exact where the result is a whole number below 2^24.
//
// A float's fraction is a number of halvings, so x^y is some square roots of x, raised to a whole power. The result can
// be whole only if each of those roots is exact. So `positive_power` takes roots while they are exact, and multiplies
// out a whole exponent that is left: every partial product divides the result, and so is exact too.

/** Multiplying out loses half an ULP for each unit of the exponent. A whole result below 2^24 needs at most 23. */
const MAX_MULTIPLIED_EXPONENT = 32;
/** No float32 but 1 has more than six exact square roots in a row, which 2^64 has. */
const FINEST_FRACTION = 2 ** 6;

/** Defines `power(x: f32, y: f32) -> f32`. */
export const POWER = `// The square root of a positive, normal x if a float holds it exactly, or else 0.
fn exact_root(x: f32) -> f32 {
  // x is odd * 2^exponent. An inexact sqrt still rounds to the right root of the odd part, which is below 4096.
  let significand = (bitcast<u32>(x) & 0x7fffffu) | 0x800000u;
  let zeros = countTrailingZeros(significand);
  let odd = significand >> zeros;
  let exponent = i32((bitcast<u32>(x) >> 23u) + zeros) - 150i;
  let root = u32(sqrt(f32(odd)) + 0.5);
  let scale = bitcast<f32>(((exponent >> 1u) + 127i) << 23u);
  return select(0.0, f32(root) * scale, root * root == odd && (exponent & 1i) == 0i);
}

// x^y for a positive, normal x.
fn positive_power(x: f32, y: f32) -> f32 {
  var base = x;
  var exponent = y;
  if (fract(y * ${FINEST_FRACTION}.0) == 0.0) {
    while (exponent != trunc(exponent)) {
      let root = exact_root(base);
      if (root == 0.0) { break; }
      base = root;
      exponent += exponent;
    }
  }
  if (exponent != trunc(exponent) || abs(exponent) > ${MAX_MULTIPLIED_EXPONENT}.0) { return pow(x, y); }
  if (exponent < 0.0) {
    // Division may be inexact, so a power of two is inverted by negating its exponent field.
    let bits = bitcast<u32>(base);
    base = select(1.0 / base, bitcast<f32>(0x7f000000u - bits), (bits & 0x7fffffu) == 0u && bits < 0x7f000000u);
  }
  var result = 1.0;
  for (var rest = u32(abs(exponent)); rest > 0u; rest >>= 1u) {
    result *= select(1.0, base, (rest & 1u) == 1u);
    base *= select(1.0, base, rest > 1u);
  }
  return result;
}

// NaN and infinity are found and made by their bits, since a compiler may assume that there are none.
fn power(x: f32, y: f32) -> f32 {
  let x_bits = bitcast<u32>(x) & 0x7fffffffu;
  let y_bits = bitcast<u32>(y) & 0x7fffffffu;
  let is_whole = y_bits >= 0x4b000000u || y == trunc(y);
  let is_odd = y_bits < 0x4b800000u && is_whole && (i32(y) & 1i) == 1i;
  let is_negative = bitcast<i32>(x) < 0i;
  var size = 0x3f800000u;
  if (y_bits == 0u || bitcast<u32>(x) == 0x3f800000u) {
    return 1.0;
  } else if (max(x_bits, y_bits) > 0x7f800000u || (is_negative && !is_whole && x_bits != 0u && x_bits != 0x7f800000u)) {
    size = 0x7fc00000u;
  } else if (x_bits == 0x3f800000u) {
    // The base is -1, so only the sign is left to find.
  } else if (x_bits == 0u || max(x_bits, y_bits) == 0x7f800000u) {
    size = select(0u, 0x7f800000u, (x_bits > 0x3f800000u) == (bitcast<i32>(y) > 0i));
  } else if (x_bits < 0x800000u) {
    size = bitcast<u32>(pow(abs(x), y));
  } else {
    size = bitcast<u32>(positive_power(abs(x), y));
  }
  return bitcast<f32>(size | select(0u, 0x80000000u, is_negative && is_odd));
}`;
