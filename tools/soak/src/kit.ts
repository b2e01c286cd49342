// The conformance kit's private parts. This package is never published, so it bundles them from their source.

export { check, equal, throwsCode } from "../../../packages/conformance/src/harness/assert.ts";
export {
  expectBytes,
  expectWorking,
  MIB,
  multiplyAdd,
  sleep,
} from "../../../packages/conformance/src/harness/probes.ts";
export { Random } from "../../../packages/conformance/src/harness/random.ts";
export { RandomProgram } from "../../../packages/conformance/src/model/random-program.ts";
