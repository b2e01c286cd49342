import type { Tensor } from "@halyard/core";
import type { Random } from "../harness/random.ts";

/** A view, and for each of its elements in row-major order, the position in the owner. The model has no strides. */
export interface ModelledView {
  readonly tensor: Tensor;
  readonly shape: readonly number[];
  readonly positions: readonly number[];
  /** The calls that made it, for a message. */
  readonly recipe: string;
}

function everyIndex(shape: readonly number[]): number[][] {
  return shape.reduce<number[][]>(
    (prefixes, size) => prefixes.flatMap((prefix) => Array.from({ length: size }, (_, index) => [...prefix, index])),
    [[]],
  );
}

/** `sourceIndex` turns an index of the new view into one of the old. */
function derive(
  view: ModelledView,
  call: string,
  tensor: Tensor,
  shape: readonly number[],
  sourceIndex: (index: number[]) => number[],
): ModelledView {
  const positions = everyIndex(shape).map((index) => {
    const flat = sourceIndex(index).reduce((sum, each, axis) => sum * (view.shape[axis] as number) + each, 0);
    return view.positions[flat] as number;
  });
  return { tensor, shape, positions, recipe: `${view.recipe}.${call}` };
}

function permute(view: ModelledView, axes: readonly number[]): ModelledView {
  const shape = axes.map((axis) => view.shape[axis] as number);
  const sourceIndex = (index: number[]) => view.shape.map((_, axis) => index[axes.indexOf(axis)] as number);
  return derive(view, `permute([${axes}])`, view.tensor.permute(axes), shape, sourceIndex);
}

function slice(view: ModelledView, axis: number, start: number, count: number, step: number): ModelledView {
  const end = start + (count - 1) * step + 1;
  const [call, tensor] = [`slice(${axis}, ${start}, ${end}, ${step})`, view.tensor.slice(axis, start, end, step)];
  const sourceIndex = (index: number[]) => index.with(axis, start + (index[axis] as number) * step);
  return derive(view, call, tensor, view.shape.with(axis, count), sourceIndex);
}

function broadcast(view: ModelledView, shape: readonly number[]): ModelledView {
  const sourceIndex = (index: number[]) => index.map((each, axis) => (view.shape[axis] === 1 ? 0 : each));
  return derive(view, `broadcastTo([${shape}])`, view.tensor.broadcastTo(shape), shape, sourceIndex);
}

/** The most elements that `randomView` needs in its owner. */
export function ownerSize(shape: readonly number[]): number {
  return shape.reduce((size, each) => size * (2 * each + 1), 1) + 3;
}

/** A view of `shape` into the flat `owner`: offset, stepped and permuted, and if `repeats`, perhaps broadcast. */
export function randomView(random: Random, owner: Tensor, shape: readonly number[], repeats: boolean): ModelledView {
  const order = random.shuffled([...shape.keys()]);
  const axes = order.map((axis) => {
    const count = repeats && random.chance(0.15) ? 1 : (shape[axis] as number);
    const [start, step] = random.chance(0.5) ? [0, 1] : [random.integer(0, 1), random.integer(1, 2)];
    return { count, start, step, size: start + count * step };
  });
  const outer = axes.map(({ size }) => size);
  const [offset, size] = [random.integer(0, 3), outer.reduce((product, each) => product * each, 1)];
  let view: ModelledView = {
    tensor: owner.slice(0, offset, offset + size).reshape(outer),
    shape: outer,
    positions: Array.from({ length: size }, (_, index) => offset + index),
    recipe: `${owner.dtype} owner.slice(0, ${offset}, ${offset + size}).reshape([${outer}])`,
  };
  for (const [axis, { start, count, step }] of axes.entries()) view = slice(view, axis, start, count, step);
  const restored = shape.map((_, axis) => order.indexOf(axis));
  return broadcast(permute(view, restored), shape);
}
