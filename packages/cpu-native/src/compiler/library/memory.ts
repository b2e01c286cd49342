// Loads, stores and atomics in portable C. An array may be the caller's own, with nothing readable beside it, so none of
// these touches a byte outside. A store touches no element but its own, as the neighbours may be another thread's.

import { times } from "@halyard/vectoriser";

/** What a vector of 32-bit lanes is loaded as, by the bytes of an element. */
export const PARTS = { 1: "u8q", 2: "u16h", 4: "u32v" } as const;

/** `root + offset` wraps at 2^32 to an index below 2^31. Widened like this it need not wrap, and folds into an address. */
const AT = "i64 at(u32 root, i32 offset) { return (offset < 0 ? (i64)root : (i64)(i32)root) + offset; }";

/** A hint, which cannot fault. The sum is of integers, as a pointer may not leave its array. */
const PREFETCH =
  "void prefetch(const void *from, u32 bytes) { __builtin_prefetch((const void *)((u64)from + bytes)); }";

const COPY_WITHIN = `cold void copy_within(u8 *to, i64 count, const u8 *array, i64 length, i64 start) {
  for (i64 byte = 0; byte < count; byte++) to[byte] = (u64)(start + byte) < (u64)length ? array[start + byte] : 0;
}`;

const FOR_EACH_LANE = `#define for_each_lane(lane, mask) \\
  for (u32 left = lane_bits(mask), lane; left && (lane = __builtin_ctz(left), 1); left &= left - 1)`;

/** As many neighbouring elements as there are lanes. With "within", any of them may lie outside, and are then 0. */
function runs(bytes: number, part: string, lanes: number): string[] {
  const bits = 8 * bytes;
  return [
    `${part} load_${bits}(const void *from) { ${part} a; __builtin_memcpy(&a, from, sizeof a); return a; }`,
    `${part} load_${bits}_within(const void *array, u32 length, i32 start) {
  if (__builtin_expect(start >= 0 && (i64)start + ${lanes} <= length, 1)) return load_${bits}((const u${bits} *)array + start);
  return load_${bits}_partly(array, length, start);
}`,
    `${part} load_${bits}_partly(const void *array, u32 length, i32 start) {
  u8 spare[sizeof(${part})];
  copy_within(spare, sizeof spare, array, ${bytes}ll * length, ${bytes}ll * start);
  return load_${bits}(spare);
}`,
    `void store_${bits}(void *to, ${part} a) { __builtin_memcpy(to, &a, sizeof a); }`,
  ];
}

/** The 32-bit word that starts at each lane's element. What lies outside the array is 0. */
function wordGathers(bytes: 1 | 2, lanes: number): string[] {
  const bits = 8 * bytes;
  return [
    `cold u32v gather_words_${bits}_partly(const void *array, u32 length, i32v indices) {
  u32 words[${lanes}];
  for (u32 lane = 0; lane < ${lanes}; lane++) {
    copy_within((u8 *)&words[lane], 4, array, ${bytes}ll * length, ${bytes}ll * indices[lane]);
  }
  return load_32(words);
}`,
    `u32v gather_words_${bits}_within(const void *array, u32 length, u32v indices) {
  u32 end = length < ${4 / bytes} ? 0 : length - ${4 / bytes - 1};
  if (__builtin_expect(all_lanes((u32v)(indices < end)), 1)) return gather_words_${bits}(array, indices);
  return gather_words_${bits}_partly(array, length, (i32v)indices);
}`,
  ];
}

function gather(name: string, bits: number, lanes: number): string {
  const words = times(lanes, (lane) => `load_u32(elements + indices[${lane}])`);
  return `u32v ${name}(const void *array, u32v indices) {
  const u${bits} *elements = array;
  return (u32v){${words.join(", ")}};
}`;
}

function scatters(bits: number): string[] {
  return [
    ...[`scatter_${bits}`, `store_${bits}_each`].map(
      (name) => `void ${name}(void *array, u32v indices, u32v values, u32v mask) {
  for_each_lane(lane, mask) ((u${bits} *)array)[indices[lane]] = values[lane];
}`,
    ),
    `void store_${bits}_where(void *array, u32 start, u32v values, u32v mask) {
  for_each_lane(lane, mask) ((u${bits} *)array)[start + lane] = values[lane];
}`,
  ];
}

function wideElements(lanes: number): string[] {
  const half = lanes / 2;
  const gatherHalf = (name: string, first: number) => `u64v gather_64_${name}(const void *array, u32v indices) {
  const u64 *elements = array;
  return (u64v){${times(half, (lane) => `elements[indices[${first + lane}]]`).join(", ")}};
}`;
  return [
    "u64v load_splat_64(const void *from) { return splat_u64(*(const u64 *)from); }",
    gatherHalf("low", 0),
    gatherHalf("high", half),
    `void scatter_64(void *array, u32v indices, u64v low, u64v high, u32v mask) {
  for_each_lane(lane, mask) ((u64 *)array)[indices[lane]] = (lane < ${half} ? low : high)[lane % ${half}];
}`,
  ];
}

/** Each gives every lane the element's value before its own turn. */
const ATOMICS = [
  `u32v atomic_add(void *array, u32v indices, u32v values, u32v mask) {
  for_each_lane(lane, mask) values[lane] = __atomic_fetch_add((u32 *)array + indices[lane], values[lane], __ATOMIC_SEQ_CST);
  return values;
}`,
  `u32v atomic_add_together(void *array, u32 index, u32v values, u32v mask) {
  if (!any_lane(mask)) return values;
  u32 total = 0;
  for_each_lane(lane, mask) { u32 own = values[lane]; values[lane] = total; total += own; }
  return values + __atomic_fetch_add((u32 *)array + index, total, __ATOMIC_SEQ_CST);
}`,
  `u32v compare_exchange(void *array, u32v indices, u32v expected, u32v values, u32v mask) {
  for_each_lane(lane, mask) values[lane] = __sync_val_compare_and_swap((u32 *)array + indices[lane], expected[lane], values[lane]);
  return values;
}`,
];

export function memory(lanes: number): string[] {
  return [
    AT,
    PREFETCH,
    COPY_WITHIN,
    FOR_EACH_LANE,
    ...["i8", "u8", "i16", "u16", "u32"].map(
      (type) => `u32 load_${type}(const void *from) { ${type} a; __builtin_memcpy(&a, from, sizeof a); return a; }`,
    ),
    ...Object.entries(PARTS).flatMap(([bytes, part]) => runs(Number(bytes), part, lanes)),
    ...wordGathers(1, lanes),
    ...wordGathers(2, lanes),
    ...[8, 16, 32].flatMap((bits) => [gather(`gather_words_${bits}`, bits, lanes), ...scatters(bits)]),
    ...wideElements(lanes),
    ...ATOMICS,
  ];
}
