import { chainOn, chainWithJax, chainWithTensorFlow, chainRow as cpuRow, LENGTH, start } from "../cpu/chain.ts";
import { HALYARD, type Row, speedAtLeast, timeAtMost } from "../harness/suite.ts";
import { JAX, TENSORFLOW } from "../peers/names.ts";
import { jaxOnWebGpu, onWebGpu, RAW, raw, tensorFlowOnWebGpu } from "./contenders.ts";

const WORKGROUP_SIZE = 64;

const INCREMENT = `
  @group(0) @binding(0) var<storage, read_write> values: array<f32>;

  @compute @workgroup_size(${WORKGROUP_SIZE})
  fn main(@builtin(global_invocation_id) id: vec3u) {
    values[id.x] += 1;
  }`;

/** The cost of a launch: each adds 1 to the result of the one before, and the last is read. */
export function chainRow(): Row {
  const { title, operations: launches = 1, expected } = cpuRow();
  return {
    name: "webgpu-chain",
    title,
    operations: launches,
    contenders: {
      [HALYARD]: onWebGpu((device) => chainOn(device, launches)),
      [RAW]: raw(() => ({
        code: INCREMENT,
        byteLengths: [4 * LENGTH],
        input: start(),
        dispatch(pass) {
          for (let launch = 0; launch < launches; launch++) pass.dispatchWorkgroups(LENGTH / WORKGROUP_SIZE);
        },
      })),
      [TENSORFLOW]: tensorFlowOnWebGpu((tf) => chainWithTensorFlow(tf, launches)),
      [JAX]: jaxOnWebGpu((jax) => chainWithJax(jax, launches)),
    },
    expected,
    targets: [timeAtMost(1.3, RAW), speedAtLeast(1, TENSORFLOW, JAX)],
  };
}
