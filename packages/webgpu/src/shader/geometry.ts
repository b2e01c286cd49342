// How a grid of points becomes workgroups: the host's half, and the WGSL that reads what it writes.

import { powerOfTwoFrom } from "../memory/range.ts";

/** In WGSL's order: x varies fastest, so it is a grid's last size. */
export type Xyz = readonly [x: number, y: number, z: number];

/** A workgroup's invocations. GPUs run them 32 or 64 at a time, and this is a multiple of both. */
export const TILE_POINTS = 64;
/** GPUs fetch memory 32 bytes at a time, which takes a row of this many 4-byte elements to fill. */
const MIN_TILE_WIDTH = 8;
/** An invocation has a fixed cost to start. Shared among this many points, that is too small to matter. */
const MAX_TILES_PER_GROUP = 16;

/** How workgroups cover a grid. A group lays its invocations over one tile, then over the next along `axis`. */
export interface Tiling {
  readonly size: Xyz;
  readonly tile: Xyz;
  readonly axis: 0 | 1 | 2;
  readonly tilesPerGroup: number;
  readonly groups: Xyz;
}

/** The shape of a workgroup's invocations: as wide as leaves few of them outside the grid. */
function tileFor([width, height, depth]: Xyz): Xyz {
  if (height * depth === 1) return [TILE_POINTS, 1, 1];
  let x = Math.min(powerOfTwoFrom(width), TILE_POINTS);
  const wasteful = () => Math.ceil(width / x) * x > width * 1.125;
  while (x > MIN_TILE_WIDTH && wasteful() && x * height * depth >= 2 * TILE_POINTS) x /= 2;
  const y = Math.min(powerOfTwoFrom(height), TILE_POINTS / x);
  return [x, y, TILE_POINTS / (x * y)];
}

/** Gives each workgroup several tiles, as far as that leaves `minGroups` of them. */
export function tilingOf(grid: readonly number[], workgroupSize: Xyz | undefined, minGroups: number): Tiling {
  const size = [grid.at(-1) ?? 1, grid.at(-2) ?? 1, grid.at(-3) ?? 1] as const;
  const tile = workgroupSize ?? tileFor(size);
  const [x, y, z] = [Math.ceil(size[0] / tile[0]), Math.ceil(size[1] / tile[1]), Math.ceil(size[2] / tile[2])];
  // Stepping along x keeps a group within a few rows of memory, so x is taken unless it has few tiles.
  const axis = x >= Math.min(Math.max(y, z), MAX_TILES_PER_GROUP / 2) ? 0 : y >= z ? 1 : 2;
  const tilesPerGroup = Math.max(1, Math.min(MAX_TILES_PER_GROUP, Math.floor((x * y * z) / minGroups)));
  const groups: [number, number, number] = [x, y, z];
  groups[axis] = Math.ceil(groups[axis] / tilesPerGroup);
  return { size, tile, axis, tilesPerGroup, groups };
}

/** The first member of every shader's `args`. */
export const LAUNCH_STRUCT = `struct Launch {
  first_group: vec3u,
  size: vec3u,
  group_size: vec3u,
  tile: vec3u,
  inverse_tile_strides: vec3u,
  step: vec3u,
}`;
export const LAUNCH_WORDS = 24;

/** Writes a `Launch` at the start of `words`, for a dispatch that starts at `firstGroup`. */
export function writeLaunch(words: Uint32Array, firstGroup: Xyz, tiling: Tiling): void {
  for (let axis = 0, stride = 1; axis < 3; axis++) {
    const side = tiling.tile[axis] as number;
    words[axis] = firstGroup[axis] as number;
    words[4 + axis] = tiling.size[axis] as number;
    words[8 + axis] = axis === tiling.axis ? side * tiling.tilesPerGroup : side;
    words[12 + axis] = side;
    words[16 + axis] = 256 / stride;
    words[20 + axis] = axis === tiling.axis ? side : 0;
    stride *= side;
  }
}

/**
 * An entry point that runs `setUp` once in each invocation, and `body` for each `point` of a grid of `rank` dimensions:
 * a u32 for one, else a vec3u. The tiling is uniform data, so that one pipeline suits every grid. An invocation finds its
 * place in the tile with no division: the tile's strides are powers of two, and come as 256 / stride.
 * `local_invocation_index` would equal `local.x`, but costs lavapipe a quarter of a microsecond in each workgroup.
 */
export function gridEntryPoint(name: string, rank: number, body: string, setUp = ""): string {
  const x = rank === 1 ? ".x" : "";
  const inTile =
    rank === 1 ? "local.x" : "((local.x * args.launch.inverse_tile_strides) >> vec3u(8u)) & (args.launch.tile - 1u)";
  return `@compute @workgroup_size(${TILE_POINTS})
fn ${name}(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_id) local: vec3u) {
  let in_tile = ${inTile};
  let corner = (args.launch.first_group${x} + group${x}) * args.launch.group_size${x};
  let limit = min(corner + args.launch.group_size${x}, args.launch.size${x});
  let stride = args.launch.step${x};
${setUp}
  for (var point = corner + in_tile; ${rank === 1 ? "point < limit" : "all(point < limit)"}; point += stride) {
${body}
  }
}`;
}

/** An entry point in which each workgroup is one `point` of the grid, and its invocations are numbered by `local_index`. */
export function workgroupEntryPoint(name: string, size: number, hasSubgroups: boolean, body: string): string {
  const builtins = hasSubgroups
    ? [
        "@builtin(subgroup_size) subgroup_size: u32",
        "@builtin(subgroup_id) subgroup: u32",
        "@builtin(subgroup_invocation_id) lane: u32",
      ]
    : ["@builtin(local_invocation_id) local: vec3u"];
  return `@compute @workgroup_size(${size})
fn ${name}(
  ${["@builtin(workgroup_id) group: vec3u", ...builtins].join(",\n")}
) {
  let point = args.launch.first_group + group;
  let local_index = i32(${hasSubgroups ? "subgroup * subgroup_size + lane" : "local.x"});
${body}
}`;
}
