// The commands of a random program that a graph can hold, each with its effect on the model.

import type { Stream } from "@halyard/core";
import { input, kernel, output, parallel, sum } from "@halyard/core/kernel";
import { fillWithPattern, multiplyAdd } from "../harness/probes.ts";
import { addTotalModel, assign, multiplyAddModel, type Range } from "./modelled-buffer.ts";

export interface Operation {
  readonly text: string;
  readonly ranges: readonly Range[];
  issue(stream: Stream): void;
  /** Changes the model as running it would. */
  apply(): void;
}

export function filling(range: Range, pattern: Uint8Array): Operation {
  const data = new Uint8Array(range.bytes.length);
  fillWithPattern(data, pattern);
  return {
    text: `fill ${range.name} with ${pattern}`,
    ranges: [range],
    issue: (stream) => stream.fill(range.view, pattern),
    apply: () => assign(range, data),
  };
}

export function copying(source: Range, destination: Range): Operation {
  return {
    text: `copy ${source.name} to ${destination.name}`,
    ranges: [source, destination],
    issue: (stream) => stream.copy(source.view, destination.view),
    apply: () => assign(destination, source.bytes, source),
  };
}

export function copyingThroughTemporary(source: Range, destination: Range): Operation {
  const direct = copying(source, destination);
  return {
    ...direct,
    text: `${direct.text} through a new buffer`,
    issue(stream) {
      using temporary = stream.device.allocate(source.bytes.length);
      stream.copy(source.view, temporary);
      stream.copy(temporary, destination.view);
    },
  };
}

export function launching(a: number, x: Range, y: Range): Operation {
  return {
    text: `launch ${y.name} = itself * ${a} + ${x.name}`,
    ranges: [x, y],
    issue: (stream) => stream.launch(multiplyAdd, [x.bytes.length / 4], { a, x: x.view, y: y.view }),
    apply: () => assign(y, multiplyAddModel(a, x.bytes, y.bytes), x, y),
  };
}

const addTotal = kernel(
  { x: input("uint32"), y: output("uint32") },
  ({ x, y }) => {
    const total = sum(0, x.shape[0], (j) => x.at(j));
    parallel(0, x.shape[0], (j) => y.set(j, y.at(j).add(total)));
  },
  { name: "addTotal" },
);

/** One point, whose ranges do all the work. */
export function launchingRanges(x: Range, y: Range): Operation {
  return {
    text: `launch ${y.name} = itself + the sum of ${x.name}`,
    ranges: [x, y],
    issue: (stream) => stream.launch(addTotal, [1], { x: x.view, y: y.view }),
    apply: () => assign(y, addTotalModel(x.bytes, y.bytes), x, y),
  };
}
