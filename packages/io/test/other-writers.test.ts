// Files that other programs write, or that other realms hold.

import { execFile } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { runInNewContext } from "node:vm";
import { listNpz, listSafetensors, loadNpy, loadNpz, loadSafetensors } from "@halyard/io";
import { expect, test } from "vitest";
import { bytesOf, contentsOf, device, fixture, folder, npyWith, refusal, safetensorsWith } from "./support.ts";

const npyOf = (descr, data) => npyWith(`{'descr': '${descr}', 'fortran_order': False, 'shape': (1,)}`, data);

test("bytes from another realm load", async () => {
  const foreign = runInNewContext("Uint8Array").from(npyOf("|u1", [7]));
  using tensor = await loadNpy(foreign, { device });
  expect(await tensor.toArray()).toEqual([7]);
});

test.each([
  ["?", [1], "bool", true],
  ["B", [200], "uint8", 200],
  ["<f", [0, 0, 0xc0, 0x3f], "float32", 1.5],
  [">f", [0x3f, 0xc0, 0, 0], "float32", 1.5],
  ["float32", [0, 0, 0xc0, 0x3f], "float32", 1.5],
  ["short", [0xfe, 0xff], "int16", -2],
])("the descr %s loads, as in NumPy", async (descr, data, dtype, value) => {
  using tensor = await loadNpy(npyOf(descr, data), { device });
  expect([tensor.dtype, await tensor.toArray()]).toEqual([dtype, [value]]);
});

test("the descr <f1 is named as float8", async () => {
  await expect(loadNpy(npyOf("<f1", [0]), { device })).rejects.toEqual(refusal("UNSUPPORTED", /float8/));
});

test("a safetensors header may start with white space", async () => {
  const file = safetensorsWith(' \n{"x":{"dtype":"U8","shape":[1],"data_offsets":[0,1]}}', [7]);
  expect(await contentsOf(loadSafetensors(file, { device }))).toEqual(new Map([["x", ["uint8", [1], [7]]]]));
});

test.each([
  ["unsupported.npz", loadNpz, listNpz],
  ["unsupported.safetensors", loadSafetensors, listSafetensors],
])("of %s, the option unsupported loads just what the listing gives a dtype", async (name, load, list) => {
  const { tensors } = await list(fixture(name));
  const known = [...tensors].filter(([, { dtype }]) => dtype !== undefined).map(([key]) => key);
  expect([known.length > 0, known.length < tensors.size]).toEqual([true, true]);
  expect([...(await contentsOf(load(fixture(name), { device, unsupported: "skip" }))).keys()]).toEqual(known);
  await expect(load(fixture(name), { device })).rejects.toEqual(refusal("UNSUPPORTED", /unsupported: "skip"/));
  await expect(load(fixture(name), { device, unsupported: "ignore" })).rejects.toEqual(
    refusal("INVALID_ARGUMENT", /skip/),
  );
});

test.each(["stored.npz", "compressed.npz"])(
  "listNpz gives the dtypes and shapes that loading %s does",
  async (name) => {
    const loaded = [...(await contentsOf(loadNpz(bytesOf(name), { device })))];
    const { tensors } = await listNpz(bytesOf(name));
    expect([...tensors].map(([key, { dtype, shape }]) => [key, dtype, shape])).toEqual(
      loaded.map(([key, [dtype, shape]]) => [key, dtype, shape]),
    );
    expect(tensors.get("float32")).toMatchObject({ fileDType: "<f4", byteLength: 24 });
  },
);

test("a header of 99 MB of small arrays is refused under a heap of 512 MB", { timeout: 60_000 }, async () => {
  const path = join(folder, "nested.safetensors");
  writeFileSync(path, safetensorsWith(`{"x":[${"[[]],".repeat(19_800_000)}0]}`));
  const script = `import { listSafetensors } from "@halyard/io";
    await listSafetensors(process.argv[1]).catch((error) => console.log(error.code));`;
  const flags = ["--max-old-space-size=512", "--input-type=module", "-e", script, path];
  const { stdout } = await promisify(execFile)(process.execPath, flags, { cwd: import.meta.dirname });
  expect(stdout).toBe("LIMIT_EXCEEDED\n");
});
