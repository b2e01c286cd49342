// How a grid of points becomes workgroups: the host's half, and the WGSL that reads what it writes.

import { powerOfTwoFrom } from "../memory/range.ts";

/** In WGSL's order: x varies fastest, so it is a grid's last size. */
export type Xyz = readonly [x: number, y: number, z: number];

/** Two warps of one vendor and a wavefront of another. */
export const TILE_POINTS = 64;
/** Below this, neighbouring points no longer fill a memory transaction. */
const MIN_TILE_WIDTH = 8;

export function xyzOf(grid: readonly number[]): Xyz {
  return [grid.at(-1) ?? 1, grid.at(-2) ?? 1, grid.at(-3) ?? 1];
}

/** The shape in which a workgroup's points cover the grid: as wide as leaves few of them outside it. */
export function tileFor([width, height, depth]: Xyz): Xyz {
  if (height * depth === 1) return [TILE_POINTS, 1, 1];
  let x = Math.min(powerOfTwoFrom(width), TILE_POINTS);
  const wasteful = () => Math.ceil(width / x) * x > width * 1.125;
  while (x > MIN_TILE_WIDTH && wasteful() && x * height * depth >= 2 * TILE_POINTS) x /= 2;
  const y = Math.min(powerOfTwoFrom(height), TILE_POINTS / x);
  return [x, y, TILE_POINTS / (x * y)];
}

/** The first member of every shader's `args`. */
export const LAUNCH_STRUCT = `struct Launch {
  first_group: vec3u,
  size: vec3u,
  tile: vec3u,
  inverse_tile_strides: vec3u,
}`;
export const LAUNCH_WORDS = 16;

/** Writes a `Launch`, for a dispatch that starts at `firstGroup`. */
export function writeLaunch(words: Uint32Array, start: number, firstGroup: Xyz, size: Xyz, tile: Xyz): void {
  for (let axis = 0, stride = 1; axis < 3; axis++) {
    const side = tile[axis] as number;
    words[start + axis] = firstGroup[axis] as number;
    words[start + 4 + axis] = size[axis] as number;
    words[start + 8 + axis] = side;
    words[start + 12 + axis] = 256 / stride;
    stride *= side;
  }
}

/**
 * An entry point that runs `body` for each `point` of a grid of `rank` dimensions. The tile's shape is a uniform, so
 * that one pipeline suits every grid; its sides are powers of two, so that no lane divides.
 */
export function gridEntryPoint(name: string, rank: number, body: string): string {
  const locate =
    rank === 1
      ? `let point = vec3u((args.launch.first_group.x + group.x) * ${TILE_POINTS}u + lane, 0u, 0u);
  if (point.x >= args.launch.size.x) { return; }`
      : `let in_tile = ((lane * args.launch.inverse_tile_strides) >> vec3u(8u)) & (args.launch.tile - 1u);
  let point = (args.launch.first_group + group) * args.launch.tile + in_tile;
  if (any(point >= args.launch.size)) { return; }`;
  return `@compute @workgroup_size(${TILE_POINTS})
fn ${name}(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
  ${locate}
${body}
}`;
}
