import { Tensor } from "@halyard/core";
import { encodeNpz, encodeSafetensors, listSafetensors, loadNpy, loadNpz, loadSafetensors } from "@halyard/io";
import { BlobWriter, Uint8ArrayReader, ZipWriter } from "@zip.js/zip.js";
import { describe, expect, test } from "vitest";
import { openDouble } from "../../core/test/doubles/backend.ts";
import {
  BFLOAT16,
  bytesOf,
  contentsOf,
  device,
  EVERYTHING,
  fixture,
  npyWith,
  refusal,
  SAMPLES,
  safetensorsWith,
} from "./support.ts";

const FINE = new Map([["fine", ["int8", [1], [7]]]]);

describe(".npy", () => {
  test.each(["version-1", "version-2", "version-3", "fortran"])("%s has NumPy's values and shape", async (name) => {
    using tensor = await loadNpy(fixture(`${name}.npy`), { device });
    expect([tensor.dtype, tensor.shape, tensor.isContiguous]).toEqual(["int16", [2, 3, 4], true]);
    expect(await tensor.read()).toEqual(Int16Array.from({ length: 24 }, (_, index) => index));
  });

  test.each([
    ["keys in another order, with no padding", `{"shape":(2,),"fortran_order":False,"descr":"<u2"}`],
    ["Python 2's spelling", "{u'descr': u'<u2', u'fortran_order': False, u'shape': (2L,), }\n"],
    ["more than 255 bytes", `${"{'descr': '=u2', 'fortran_order': True, 'shape': (2,)}".padEnd(70_001)}\n`],
  ])("a header with %s loads", async (_, header) => {
    using tensor = await loadNpy(npyWith(header, [1, 0, 0, 1]), { device });
    expect(await tensor.toArray()).toEqual([1, 256]);
  });
});

describe(".npz", () => {
  test.each(["stored.npz", "compressed.npz"])("%s gives every array, from a path, a Blob or bytes", async (name) => {
    for (const source of [fixture(name), new Blob([bytesOf(name)]), bytesOf(name)]) {
      expect(await contentsOf(loadNpz(source, { device }))).toEqual(new Map(EVERYTHING));
    }
  });

  test("members that are no arrays are left alone, but an archive of nothing else is refused", async () => {
    const archive = async (names) => {
      const writer = new ZipWriter(new BlobWriter(), { useWebWorkers: false });
      for (const name of names) await writer.add(name, new Uint8ArrayReader(bytesOf("version-1.npy")));
      return writer.close();
    };
    const rezipped = await archive(["README.txt", "a.npy", "__MACOSX/._a.npy"]);
    expect([...(await contentsOf(loadNpz(rezipped, { device }))).keys()]).toEqual(["a"]);
    const checkpoint = await archive(["model/data.pkl", "model/data/0"]);
    await expect(loadNpz(checkpoint, { device })).rejects.toEqual(refusal("MALFORMED_FILE", "PyTorch"));
  });

  test("every dtype loads from big-endian data", async () => {
    expect(await contentsOf(loadNpz(fixture("big-endian.npz"), { device }))).toEqual(new Map(SAMPLES));
  });

  test.each([
    ["objects", /"\|O" \(Python objects\)/],
    ["strings", /"<U2" \(strings\)/],
    ["complex", /"<c8" \(complex numbers\)/],
    ["dates", /"<M8\[D\]"/],
    ["records", /structured records/],
  ])("%s are UNSUPPORTED by name, and can be left out", async (name, text) => {
    const load = (names) => loadNpz(fixture("unsupported.npz"), { device, names });
    await expect(load(["fine", name])).rejects.toEqual(refusal("UNSUPPORTED", text));
    expect(await contentsOf(load(["fine"]))).toEqual(FINE);
  });
});

describe("safetensors", () => {
  test("gives every tensor and the metadata", async () => {
    const loading = loadSafetensors(fixture("all.safetensors"), { device });
    expect((await loading).metadata).toEqual(
      new Map([
        ["format", "np"],
        ["größe", "重み"],
      ]),
    );
    expect(await contentsOf(loading)).toEqual(new Map([...EVERYTHING, BFLOAT16]));
  });

  test("misaligned data loads, after a header whose length starts like JSON", async () => {
    const header = {
      b: { dtype: "U8", shape: [1], data_offsets: [0, 1] },
      w: { dtype: "U16", shape: [1], data_offsets: [1, 3] },
    };
    const bytes = safetensorsWith(JSON.stringify(header).padEnd("{".charCodeAt(0)), [9, 1, 1]);
    expect((await contentsOf(loadSafetensors(bytes, { device }))).get("w")).toEqual(["uint16", [1], [257]]);
  });

  test("a dtype that we lack is listed, is UNSUPPORTED by name, and can be left out", async () => {
    const path = fixture("unsupported.safetensors");
    const { tensors } = await listSafetensors(path);
    expect(tensors.get("small")).toEqual({ dtype: undefined, fileDType: "F8_E4M3", shape: [2], byteLength: 2 });
    await expect(loadSafetensors(path, { device })).rejects.toEqual(refusal("UNSUPPORTED", /"small".*F8_E4M3/));
    expect(await contentsOf(loadSafetensors(path, { device, names: ["fine"] }))).toEqual(FINE);
    await expect(loadSafetensors(path, { device, names: ["fin"] })).rejects.toEqual(
      refusal("INVALID_ARGUMENT", /no tensor "fin".*fine/),
    );
  });

  test("an index loads its shards, and opens only those that it needs", async () => {
    const name = "model.safetensors.index.json";
    const listing = await listSafetensors(fixture(name));
    expect([[...listing.tensors.keys()].sort(), ...listing.metadata]).toEqual([
      ["a", "b", "cube"],
      ["format", "np"],
      ["total_size", "60"],
    ]);
    expect((await contentsOf(loadSafetensors(fixture(name), { device }))).get("cube")[2][1][2]).toEqual([
      20, 21, 22, 23,
    ]);

    const opened = [];
    const resolveShard = async (shard) => opened.push(shard) && new Blob([bytesOf(shard)]);
    const savedOnWindows = new Blob(["\uFEFF", new TextDecoder().decode(bytesOf(name)).replaceAll("\n", "\r\n")]);
    const part = await contentsOf(loadSafetensors(savedOnWindows, { device, names: ["b"], resolveShard }));
    expect([part, opened]).toEqual([new Map([["b", new Map(SAMPLES).get("uint8")]]), ["model-2.safetensors"]]);
    await expect(loadSafetensors(bytesOf(name), { device })).rejects.toEqual(
      refusal("INVALID_ARGUMENT", "resolveShard"),
    );
  });
});

describe.each([
  ["safetensors", encodeSafetensors, loadSafetensors],
  [".npz", encodeNpz, loadNpz],
])("a large %s file", (_, encode, load) => {
  const values = Uint32Array.from({ length: 11_000_000 }, (_, index) => index);
  const file = (async () => {
    await using source = await openDouble({ delay: undefined });
    return await encode({
      small: Tensor.from([1], { device: source }),
      large: Tensor.from(values, { device: source }),
    });
  })();
  const isExact = async ({ tensors }) =>
    Buffer.from((await tensors.get("large").read()).buffer).equals(Buffer.from(values.buffer));

  test("loads in chunks, with rising progress, also where the host cannot address the memory", async () => {
    await using double = await openDouble();
    for (const target of [device, double]) {
      const calls = [];
      using loaded = await load(await file, { device: target, onProgress: (...call) => calls.push(call) });
      expect(await isExact(loaded)).toBe(true);
      const [, total] = calls[0];
      expect([calls[0][0], calls.at(-1), calls.length > 6]).toEqual([0, [total, total], true]);
      expect(calls).toEqual(calls.toSorted(([a], [b]) => a - b));
    }
  });

  test("stops, and leaks nothing, when it is aborted or its callback throws at any step", async () => {
    for (const step of [0, 1, 4, "last"]) {
      const reason = new Error("enough");
      const at = (stop) => {
        let calls = 0;
        return (loaded, total) => (calls++ === step || loaded === total) && stop();
      };
      const controller = new AbortController();
      const aborted = load(await file, {
        device,
        signal: controller.signal,
        onProgress: at(() => controller.abort(reason)),
      });
      await expect(aborted).rejects.toBe(reason);
      await expect(
        load(await file, { device, onProgress: at(() => AbortSignal.abort(reason).throwIfAborted()) }),
      ).rejects.toBe(reason);
      device.trim();
      expect(device.memoryStats().reservedBytes).toBe(0);
    }
  });

  test("leaks nothing when memory runs out or an upload fails", async () => {
    let writes = 0;
    const onRun = (method) => method === "write" && ++writes === 3 && JSON.parse("injected");
    for (const [code, ...options] of [
      ["OUT_OF_MEMORY", {}, { memoryLimit: 2 ** 20 }],
      ["EXECUTION_FAILED", { promises: true, onRun }],
    ]) {
      await using double = await openDouble(...options);
      await expect(load(await file, { device: double })).rejects.toMatchObject({ code });
      await double.synchronize();
      expect(double.liveAllocations()).toEqual([]);
    }
  });
});

test("wrong arguments and missing files are INVALID_ARGUMENT", async () => {
  const path = fixture("version-1.npy");
  for (const [source, options, text] of [
    [fixture("nothing.npy"), { device }, /cannot open .*nothing\.npy.*no such file/],
    [fixture("."), { device }, "folder"],
    [7, { device }, "source"],
    [path, undefined, "device"],
    [path, { device, signal: true }, "signal"],
    [path, { device, onProgress: 1 }, "onProgress"],
  ]) {
    for (const load of [loadNpy, loadNpz, loadSafetensors]) {
      await expect(load(source, options)).rejects.toEqual(refusal("INVALID_ARGUMENT", text));
    }
  }
});
