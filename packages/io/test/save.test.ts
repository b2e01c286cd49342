import { execFileSync, spawnSync } from "node:child_process";
import {
  chmodSync,
  lstatSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";
import { Tensor } from "@halyard/core";
import {
  encodeNpy,
  encodeNpz,
  encodeSafetensors,
  loadNpy,
  loadNpz,
  loadSafetensors,
  saveNpy,
  saveNpz,
  saveSafetensors,
} from "@halyard/io";
import { describe, expect, test } from "vitest";
import { openDouble } from "../../core/test/doubles/backend.ts";
import { BFLOAT16, bytesOf, contentsOf, device, EVERYTHING, fixture, folder, refusal } from "./support.ts";

const SAVERS = {
  npy: (destination, tensor) => saveNpy(destination, tensor),
  npz: (destination, tensor) => saveNpz(destination, { tensor }),
  safetensors: (destination, tensor) => saveSafetensors(destination, { tensor }),
};

test(".npy output is NumPy's, byte for byte, also from a strided tensor", async () => {
  using cube = await loadNpy(fixture("version-1.npy"), { device });
  using transposed = cube.permute([2, 1, 0]).clone();
  expect(await encodeNpy(transposed.permute([2, 1, 0]))).toEqual(bytesOf("version-1.npy"));
});

test("every dtype, shape and name comes back", async () => {
  using file = await loadSafetensors(fixture("all.safetensors"), { device });
  const again = loadSafetensors(await encodeSafetensors(file.tensors, { metadata: file.metadata }), { device });
  expect((await again).metadata).toEqual(file.metadata);
  expect(await contentsOf(again)).toEqual(new Map([...EVERYTHING, BFLOAT16]));
  const forNumPy = new Map([...file.tensors].filter(([name]) => name !== "bfloat16"));
  for (const compress of [false, true]) {
    expect(await contentsOf(loadNpz(await encodeNpz(forNumPy, { compress }), { device }))).toEqual(new Map(EVERYTHING));
  }
  expect(await contentsOf(loadNpz(await encodeNpz({}), { device }))).toEqual(new Map());
  expect(await contentsOf(loadSafetensors(await encodeSafetensors({}), { device }))).toEqual(new Map());
});

test("NumPy and the safetensors library read what we write", async ({ skip }) => {
  const python = process.env.HALYARD_PYTHON ?? "python3";
  const missing = spawnSync(python, ["-c", "import numpy, safetensors, ml_dtypes"]).status !== 0;
  if (missing && !process.env.CI) {
    console.warn("SKIPPED reading back in Python: set HALYARD_PYTHON to one with numpy, safetensors and ml_dtypes");
    skip();
  }
  using all = await loadSafetensors(fixture("all.safetensors"), { device });
  using arrays = await loadNpz(fixture("stored.npz"), { device });
  await saveSafetensors(join(folder, "all.safetensors"), all.tensors, { metadata: { größe: "重み" } });
  await saveNpz(join(folder, "stored.npz"), arrays.tensors);
  await saveNpz(join(folder, "compressed.npz"), arrays.tensors, { compress: true });
  await saveNpy(join(folder, "transposed.npy"), arrays.tensors.get("int8").permute([1, 0]));
  const script = `
import sys, ml_dtypes, numpy as np
from safetensors import safe_open
from safetensors.numpy import load_file
ours, theirs = sys.argv[1:]
facts = lambda arrays: {name: (array.dtype, array.shape, array.tobytes()) for name, array in arrays.items()}
for name, load in [("all.safetensors", load_file), ("stored.npz", np.load), ("compressed.npz", np.load)]:
    print(facts(load(f"{ours}/{name}")) == facts(load(f"{theirs}/{name}")), end=" ")
print(safe_open(f"{ours}/all.safetensors", "np").metadata(), np.load(f"{ours}/transposed.npy").tolist(), end="")`;
  const printed = execFileSync(python, ["-X", "utf8", "-c", script, folder, fixture(".")], { encoding: "utf8" });
  expect(printed).toBe("True True True {'größe': '重み'} [[-128, 3], [1, 4], [2, 127]]");
});

test("a save holds the values at its call, in row-major order, whatever happens to the tensors next", async () => {
  await using other = await openDouble();
  const [rows, columns] = [2_200_000, 3];
  const tall = Tensor.from(
    Uint32Array.from({ length: rows * columns }, (_, index) => index),
    { device, shape: [rows, columns] },
  );
  const far = Tensor.from([5], { device: other });
  const saving = encodeSafetensors({ wide: tall.permute([1, 0]), far });
  for (const tensor of [tall, far]) tensor.fill(0).dispose();
  using file = await loadSafetensors(await saving, { device });
  const wide = await file.tensors.get("wide").read();
  expect(wide.findIndex((value, index) => value !== (index % rows) * columns + Math.floor(index / rows))).toBe(-1);
  expect(await file.tensors.get("far").toArray()).toEqual([5]);
});

describe.each(Object.entries(SAVERS))("saving %s", (format, save) => {
  test("leaves the old file whole, and nothing else, when it fails", async () => {
    const place = mkdtempSync(join(folder, format));
    writeFileSync(join(place, "old"), "precious");
    let reads = 0;
    const onRun = (method) => method === "read" && ++reads === 2 && JSON.parse("injected");
    await using failing = await openDouble({ promises: true, onRun });
    await expect(save(join(place, "old"), Tensor.empty([5_000_000], { device: failing }))).rejects.toEqual(
      refusal("EXECUTION_FAILED", "injected"),
    );
    using tensor = Tensor.zeros([1], { device });
    await expect(save(join(place, "missing/new"), tensor)).rejects.toEqual(
      refusal("INVALID_ARGUMENT", "cannot save .*missing"),
    );
    await expect(save(place, tensor)).rejects.toEqual(refusal("INVALID_ARGUMENT", "folder"));
    expect([readdirSync(place), readFileSync(join(place, "old"), "utf8")]).toEqual([["old"], "precious"]);
  });

  test("frees the tensor for other work when its stream fails", async () => {
    using tensor = Tensor.zeros([5_000_000], { device });
    let writes = 0;
    const full = new WritableStream({
      write: () => (++writes < 2 ? undefined : Promise.reject(new Error("disk full"))),
    });
    await expect(save(full, tensor)).rejects.toEqual(refusal("EXECUTION_FAILED", "disk full"));
    expect(await tensor.fill(1).slice(0, -1).toArray()).toEqual([1]);
  });
});

test("a save goes through a link, and keeps the permissions", async () => {
  const [real, link] = [join(folder, "real.npy"), join(folder, "link.npy")];
  writeFileSync(real, "old");
  chmodSync(real, 0o666);
  symlinkSync(real, link);
  using tensor = Tensor.zeros([1], { device });
  await saveNpy(link, tensor);
  expect([lstatSync(link).isSymbolicLink(), statSync(real).size, statSync(real).mode & 0o777]).toEqual([
    true,
    132,
    0o666,
  ]);
});

test("what a format cannot hold is refused", async () => {
  using tensor = Tensor.zeros([1], { device, dtype: "bfloat16" });
  await expect(encodeNpy(tensor)).rejects.toEqual(refusal("UNSUPPORTED", "bfloat16"));
  for (const [encoding, text] of [
    [() => encodeNpy([1]), "a Tensor"],
    [() => saveNpy(7, Tensor.fromBuffer(tensor.buffer, { dtype: "uint8", shape: [] })), "destination"],
    [() => encodeSafetensors(Promise.resolve({ tensor })), "class Promise"],
    [() => encodeNpz(tensor), "a Map or an object"],
    [() => encodeNpz({ "a\0b": tensor }), "NUL"],
    [() => encodeSafetensors({ "\ud800": tensor }), "Unicode"],
    [() => encodeSafetensors({ __metadata__: tensor }), "reserves"],
    [() => encodeSafetensors({}, { metadata: { steps: 5 } }), "steps"],
  ]) {
    await expect(encoding()).rejects.toEqual(refusal("INVALID_ARGUMENT", text));
  }
});
