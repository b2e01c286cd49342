import { Tensor } from "@halyard/core";
import { input, inputImage, nativeKernel, output, outputImage } from "@halyard/core/kernel";
import { expect, test } from "vitest";
import { open } from "../support/device.ts";

const main = (body: string) => `fn main(index: vec3u, local: vec3u, group: vec3u) {\n${body}\n}`;
const count = (length: number) => Array.from({ length }, (_, i) => i);

const scale = nativeKernel(
  { x: input("float32"), factor: "float32", y: output("float32") },
  { webgpu: main("if (index.x < args.y_length) { y[index.x] = args.factor * x[index.x]; }") },
);

test("a reduction uses workgroup memory, barriers and atomics", async () => {
  const code = `
    var<workgroup> partial: array<i32, 128>;
    ${main(`
      partial[local.x] = select(0, values[index.x], index.x < args.values_length);
      for (var half = 64u; half > 0u; half /= 2u) {
        workgroupBarrier();
        if (local.x < half) { partial[local.x] += partial[local.x + half]; }
      }
      if (local.x == 0u) { atomicAdd(&total[0], partial[0]); }`)}`;
  const parameters = { values: input("int32"), total: output("int32") };
  const sum = nativeKernel(parameters, { webgpu: { code, workgroupSize: [128], atomics: ["total"] } });
  const device = await open();
  const total = Tensor.zeros([1], { device, dtype: "int32" });
  device.stream.launch(sum, [1000], { values: Tensor.from(count(1000), { device, dtype: "int32" }), total });
  expect(await total.toArray()).toEqual([499_500]);
});

test("arrays may start anywhere, share an allocation, or be one and the same", async () => {
  const device = await open();
  for (const [from, to] of [
    [0, 64],
    [1, 4],
    [67, 2],
    [64, 128],
    [5, 5],
    [0, 0],
  ]) {
    const all = Tensor.from(count(140), { device });
    device.stream.launch(scale, [3], { x: all.slice(0, from, from + 3), factor: -1.5, y: all.slice(0, to, to + 3) });
    const expected = count(140).toSpliced(to, 3, ...count(3).map((i) => -1.5 * (from + i)));
    expect(await all.toArray()).toEqual(expected);
  }
});

test("packed elements keep their neighbours, and an array may be empty", async () => {
  const parameters = { nothing: input("float32"), bytes: output("uint8"), on: "bool" };
  const paint = nativeKernel(parameters, {
    webgpu: main("bytes[0] = 0x01010101u * (args.bytes_length + args.nothing_length + args.on);"),
  });
  const device = await open();
  for (const start of [0, 1]) {
    const all = Tensor.zeros([6], { device, dtype: "uint8" });
    device.stream.launch(paint, [1], {
      nothing: Tensor.empty([0], { device }),
      bytes: all.slice(0, start, start + 3),
      on: true,
    });
    expect(await all.toArray()).toEqual([0, 0, 0, 0, 0, 0].fill(4, start, start + 3));
  }
});

test.each([
  [[70_000], "x"],
  [[70_000, 1], "y"],
  [[70_000, 1, 1], "z"],
])("the grid %j passes 65,535 workgroups along %s", async (grid, axis) => {
  const code = main(`seen[index.${axis}] += group.${axis} + args.launch.size.${axis};`);
  const mark = nativeKernel({ seen: output("uint32") }, { webgpu: { code, workgroupSize: [1] } });
  const device = await open();
  const seen = Tensor.zeros([70_000], { device, dtype: "uint32" });
  device.stream.launch(mark, grid, { seen });
  expect((await seen.read()).findIndex((value, i) => value !== i + 70_000)).toBe(-1);
});

test("images are textures", async () => {
  const code = main("textureStore(bright, index.xy, 2 * textureLoad(dim, index.xy, 0));");
  const parameters = { dim: inputImage("r32float"), bright: outputImage("r32float") };
  const brighten = nativeKernel(parameters, { webgpu: { code, workgroupSize: [1, 2] } });
  const device = await open();
  const [dim, bright] = count(2).map(() => device.createImage({ width: 3, height: 2, format: "r32float" }));
  dim.write(Float32Array.from(count(6)));
  device.stream.launch(brighten, [2, 3], { dim, bright });
  expect([...new Float32Array((await bright.read()).buffer)]).toEqual([0, 2, 4, 6, 8, 10]);
});

test("a compile error shows the user's line, and marks the output", async () => {
  const broken = nativeKernel({ y: output("float32") }, { webgpu: main("  y[0] = 1;\r\n  y[1] = missing;") });
  const device = await open();
  const error = await device.prepare(broken).catch((thrown) => thrown);
  expect(error.code).toBe("COMPILE_FAILED");
  expect(error.message).toMatch(/line 3:10: .*missing.*\n {4}y\[1\] = missing;\n {11}\^{7}/);
});

test.each([
  [{ code: 5 }, /WGSL text/],
  [{ code: "", workgroupSize: [0] }, /workgroupSize must be/],
  [{ code: "", workgroupSize: ["1) fn x("] }, /workgroupSize must be/],
  [{ code: "", atomics: ["y"] }, /atomics must be/],
  [{ code: main(""), workgroupSize: [4096] }, /workgroup_size/],
  [{ code: "" }, /main/],
])("the source %j is refused", async (webgpu, reason) => {
  const device = await open();
  await expect(device.prepare(nativeKernel({ y: output("float32") }, { webgpu }))).rejects.toThrow(reason);
});

test("a name that is no identifier never reaches the WGSL, and twin outputs are refused", async () => {
  const device = await open();
  const misnamed = nativeKernel({ "y: u32; //": output("float32") }, { webgpu: main("") });
  await expect(device.prepare(misnamed)).rejects.toThrow(/needs a name that is a WGSL identifier/);
  const twins = nativeKernel({ a: output("float32"), b: output("float32") }, { webgpu: main("a[0] = 1;") });
  const a = Tensor.zeros([1], { device });
  device.stream.launch(twins, [1], { a, b: a });
  await expect(a.read()).rejects.toMatchObject({ code: "UNSUPPORTED" });
});
