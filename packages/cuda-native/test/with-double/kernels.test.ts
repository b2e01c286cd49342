import { openDevice, Tensor } from "@halyard/core";
import { input, kernel, nativeKernel, output, variable } from "@halyard/core/kernel";
import "@halyard/cuda-native";
import { afterAll, expect, test } from "vitest";
import { doubleEnvironment } from "../double/build.ts";
import { runNode } from "../support/child.ts";

const device = await openDevice("cuda");
afterAll(() => device.close());

const range = (length: number) => Int32Array.from({ length }, (_, index) => index);

test.each(
  [[1], [2047], [2048], [2049], [5000], [7, 1111], [1111, 7], [3, 5, 419], [70_000, 1, 1]].map((grid) => [grid]),
)("points that share a thread each run once, over the grid %j", async (grid) => {
  const [, rows = 1, columns = 1] = grid;
  const number = kernel({ x: output("int32"), count: output("int32") }, ({ x, count }, [i, j, k]) => {
    const position = variable("int32", i.mul(rows).add(j));
    position.set(position.get().mul(columns).add(k));
    x.set(position.get(), x.at(position.get()).add(position.get()));
    count.atomicAdd(0, 1);
  });
  const points = grid[0] * rows * columns;
  using x = Tensor.zeros([points], { device, dtype: "int32" });
  using count = Tensor.zeros([1], { device, dtype: "int32" });
  device.stream.launch(number, grid, { x, count });
  expect(await x.read()).toEqual(range(points));
  expect(await count.read()).toEqual(Int32Array.of(points));
});

test("a native kernel gets its block size and shared memory, past the default 48 KiB", async () => {
  const source = `
    extern "C" __global__ void reverseBlocks(const int* x, int* y) {
      extern __shared__ int tile[];
      const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
      tile[threadIdx.x * 4096] = x[i];
      __syncthreads();
      y[i] = tile[(blockDim.x - 1 - threadIdx.x) * 4096];
    }`;
  const reverse = nativeKernel(
    { x: input("int32"), y: output("int32") },
    { cuda: { source, entryPoint: "reverseBlocks", blockSize: 4, sharedMemoryBytes: 64 * 1024 } },
  );
  using x = Tensor.from(range(8), { device });
  using y = Tensor.empty([8], { device, dtype: "int32" });
  device.stream.launch(reverse, [8], { x, y });
  expect([...(await y.read())]).toEqual([3, 2, 1, 0, 7, 6, 5, 4]);
  expect((await device.prepare(reverse)).native).toEqual({
    source,
    entryPoint: "reverseBlocks",
    function: expect.any(BigInt),
  });
});

test("a native kernel gets every type of scalar in order, and the grid's last size along x", async () => {
  const source = `
    extern "C" __global__ void echo(bool a, double b, int c, double* y, unsigned d, long long e, float f) {
      const double all[] = {double(a), b, double(c), double(d), double(e), f, double(gridDim.x), double(gridDim.y), double(blockDim.y)};
      for (int i = 0; i < 9; i++) y[i] = all[i];
    }`;
  const echo = nativeKernel(
    { a: "bool", b: "float64", c: "int32", y: output("float64"), d: "uint32", e: "int64", f: "float32" },
    { cuda: { source, entryPoint: "echo", blockSize: [2, 4] } },
  );
  using y = Tensor.empty([9], { device, dtype: "float64" });
  device.stream.launch(echo, [5, 17], { a: true, b: 0.1, c: -3, y, d: 2 ** 32 - 1, e: -(2n ** 40n), f: 0.5 });
  expect([...(await y.read())]).toEqual([1, 0.1, -3, 2 ** 32 - 1, -(2 ** 40), 0.5, 5, 3, 2]);
});

test.each([
  ["a barrier that some threads skip", "if (threadIdx.x < 5) __syncthreads();"],
  ["a shuffle that some threads skip", "if (threadIdx.x < 5) y[0] = __shfl_sync(0xffffffffu, 1, 0);"],
])("the double fails %s", async (_, statement) => {
  const script = `
    const source = 'extern "C" __global__ void parted(int* y) { ${statement} }';
    const parted = nativeKernel({ y: output("int32") }, { cuda: { source, entryPoint: "parted", blockSize: 64 } });
    const device = await openDevice("cuda");
    device.stream.launch(parted, [64], { y: device.allocate(4) });
    console.log(await device.synchronize().catch((error) => error.message));`;
  const imports = `import { openDevice } from "@halyard/core"; import "@halyard/cuda-native";
    import { nativeKernel, output } from "@halyard/core/kernel";`;
  const { output: said } = await runNode(["--input-type=module", "-e", imports + script], doubleEnvironment());
  expect(said).toContain("CUDA_ERROR_LAUNCH_FAILED");
});

const EMPTY = { source: `extern "C" __global__ void empty(int* y) {}`, entryPoint: "empty" };
const withSource = (cuda) => nativeKernel({ y: output("int32") }, { cuda });

test.each([
  [EMPTY.source, "INVALID_ARGUMENT", "{ source, entryPoint }"],
  [{ source: EMPTY.source }, "INVALID_ARGUMENT", "cuda.entryPoint"],
  [{ ...EMPTY, blockSize: [4, 0] }, "INVALID_ARGUMENT", "cuda.blockSize"],
  [{ ...EMPTY, sharedMemoryBytes: -1 }, "INVALID_ARGUMENT", "cuda.sharedMemoryBytes"],
  [{ ...EMPTY, compilerOptions: "-O3" }, "INVALID_ARGUMENT", "cuda.compilerOptions"],
  [{ ...EMPTY, blockSize: [65, 1, 1] }, "LIMIT_EXCEEDED", "65 threads of a block along z"],
  [{ ...EMPTY, blockSize: [64, 32] }, "LIMIT_EXCEEDED", "2048 threads"],
  [{ ...EMPTY, sharedMemoryBytes: 2 ** 20 }, "LIMIT_EXCEEDED", "1048576 bytes of shared memory"],
  [{ ...EMPTY, compilerOptions: ["--nonsense"] }, "COMPILE_FAILED", "--nonsense"],
  [{ ...EMPTY, source: "\nmistake" }, "COMPILE_FAILED", "mistake"],
  [{ ...EMPTY, source: "__global__ void empty(int* y) {}" }, "COMPILE_FAILED", 'extern "C"'],
  [{ ...EMPTY, source: EMPTY.source.replace("y)", "y, int n)") }, "COMPILE_FAILED", "[8, 4] bytes, but is given [8]"],
])("a bad native source is refused: %j", async (cuda, code, text) => {
  await expect(device.prepare(withSource(cuda))).rejects.toMatchObject({
    code,
    message: expect.stringContaining(text),
  });
});

test("a native grid with too many blocks names the limit", async () => {
  using y = Tensor.empty([1], { device, dtype: "int32" });
  device.stream.launch(withSource(EMPTY), [65_536, 1], { y });
  await expect(device.synchronize()).rejects.toMatchObject({
    code: "LIMIT_EXCEEDED",
    message: expect.stringContaining("65535"),
  });
});
