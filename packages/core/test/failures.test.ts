// Failure handling, on a test double that injects a fault at every step of a program in turn.

import { HalyardError, ResizableBuffer, ScratchArena, Tensor } from "@halyard/core";
import { input, kernel, output } from "@halyard/core/kernel";
import { describe, expect, test } from "vitest";
import { openDouble } from "./doubles/backend.ts";

const increment = kernel({ x: input("int32"), y: output("int32") }, ({ x, y }, [i]) => y.set(i, x.at(i).add(1)));
const outcomeOf = (promise) =>
  promise.then(
    (value) => value ?? "ok",
    (error) => error.code,
  );

/** Uses every kind of command on two streams and two devices. Each result is its values, or an error's code. */
async function program(device, other, errors) {
  const results = [];
  const part = async (run) => {
    try {
      results.push([...(await run())]);
    } catch (error) {
      errors.push(error);
      results.push("failed");
    }
  };
  const parts = [
    part(() => {
      using stream = device.createStream();
      using x = Tensor.from([1, 2, 3, 4], { device, dtype: "int32" });
      using y = Tensor.empty([4], { device, dtype: "int32", stream });
      stream.launch(increment, [4], { x, y });
      using event = stream.record();
      device.stream.waitFor(event);
      using far = y.reshape([2, 2]).permute([1, 0]).to(other);
      using back = far.to(device);
      return back.read();
    }),
    part(() => {
      using buffer = device.allocate(6);
      device.stream.fill(buffer, 7);
      device.stream.write(buffer, Uint8Array.of(1, 2));
      device.stream.copy(buffer.subBuffer(0, 4), buffer.subBuffer(1, 4));
      return buffer.map("read").then((mapping) => {
        using _ = mapping;
        return mapping.bytes.slice();
      });
    }),
    part(async () => {
      using x = Tensor.from([7, 8], { device, dtype: "int32" });
      using graph = device.stream.capture(() => {
        using y = Tensor.zeros([2], { device, dtype: "int32" });
        device.stream.launch(increment, [2], { x, y });
        x.copyFrom(y);
      });
      await device.profile(() => device.stream.replay(graph));
      device.stream.replay(graph);
      device.stream.replay(graph);
      return x.read();
    }),
    part(() => {
      using image = device.createImage({ width: 1, height: 2, format: "rgba8unorm" });
      image.write(Uint8Array.of(1, 2, 3, 4, 5, 6, 7, 8));
      return image.read();
    }),
  ];
  await Promise.all(parts);
  for (const each of [device, other]) await each.synchronize().catch((error) => errors.push(error));
  return results.sort();
}

const RIGHT = ["1,1,2,7,7,7", "1,2,3,4,5,6,7,8", "10,11", "2,4,3,5"];

const STYLES = {
  "a call throws": { hook: "onCall" },
  "a call throws, with native images and host waits": {
    hook: "onCall",
    graphs: true,
    nativeImages: true,
    deviceWaits: false,
  },
  "a call throws, on a synchronous backend": { hook: "onCall", delay: undefined, hostVisible: true },
  "a command fails later": { hook: "onRun", promises: true, asyncCompile: true, graphs: true },
  "a command fails later, between peers": { hook: "onRun", promises: true, peers: true, nativeImages: true },
  "the device is lost at a call": { hook: "onCall", lose: true, asyncCompile: true },
  "the device is lost as a command runs": { hook: "onRun", lose: true, promises: true, graphs: true },
};

test.each(Object.keys(STYLES))("at every step in turn, %s: no wrong data, no silence, no leak", async (style) => {
  const { hook, lose, ...options } = STYLES[style];
  let faultStep = 0;
  for (let struck = true; struck; faultStep++) {
    struck = false;
    let step = -Infinity;
    let method = "";
    const strike = (name) => {
      if (step++ !== faultStep) return;
      struck = true;
      method = name;
      if (lose) device.native.lose();
      else throw new Error("injected");
    };
    const device = await openDouble({ ...options, [hook]: strike });
    const other = await openDouble(options);
    step = 0;
    const errors = [];
    const results = await program(device, other, errors);
    step = -Infinity;
    const at = `fault ${faultStep}, in ${method}`;

    for (const result of results) expect([...RIGHT, "failed"], at).toContain(String(result));
    expect(
      errors.filter((error) => !(error instanceof HalyardError)),
      at,
    ).toEqual([]);
    // A refused allocation is retried, and a refused graph's commands go one by one, so those go unnoticed.
    const retried = !lose && ["allocate", "createImage", "createGraph"].includes(method);
    expect(errors.length > 0, at).toBe(struck && !retried);

    const lost = (await Promise.race([device.lost, undefined])) !== undefined;
    expect(lost, at).toBe(struck && (lose === true || ["record", "completed", "waitFor"].includes(method)));
    const survivor = lost ? other : device;
    expect((await program(survivor, other, [])).map(String), at).toEqual(RIGHT);

    for (const each of [device, other]) {
      expect(each.memoryStats().liveAllocations, at).toBe(0);
      await each.close();
      expect([each.native.live.size, each.memoryStats().reservedBytes], at).toEqual([0, 0]);
      if (each !== device || !lost) expect(each.native.breaches, at).toEqual([]);
    }
  }
  expect(faultStep).toBeGreaterThan(10);
});

describe("a failed command", () => {
  /** A device whose next command of a kind fails, late. */
  async function failing(options = {}) {
    const doomed = [];
    const onRun = (method) => {
      if (doomed[0] === method && doomed.shift()) throw new Error("injected");
    };
    return { device: await openDouble({ promises: true, onRun, ...options }), doom: (method) => doomed.push(method) };
  }

  test("rejects the next synchronize once, and the events recorded until then", async () => {
    const { device, doom } = await failing();
    const { stream } = device;
    const before = stream.record();
    doom("fill");
    stream.fill(device.allocate(4), 1);
    const after = stream.record();
    const [first, second] = [stream.synchronize(), stream.synchronize()];
    const later = stream.record();
    const outcomes = [before.synchronize(), after.synchronize(), first, second, later.synchronize()].map(outcomeOf);
    expect(await Promise.all(outcomes)).toEqual(["ok", "EXECUTION_FAILED", "EXECUTION_FAILED", "ok", "ok"]);
    await expect(first).rejects.toMatchObject({ cause: { message: "injected" } });
  });

  test("marks its range alone, until every byte of it is overwritten", async () => {
    const { device, doom } = await failing();
    const { stream } = device;
    const buffer = device.allocate(12);
    const readable = () =>
      Promise.all(
        [0, 4, 6, 8].map((start) =>
          stream.read(buffer.subBuffer(start, 2)).then(
            () => true,
            () => false,
          ),
        ),
      );
    doom("fill");
    stream.fill(buffer.subBuffer(4, 4), 1);
    expect(await readable()).toEqual([true, false, false, true]);
    stream.write(buffer.subBuffer(2), new Uint8Array(4));
    expect(await readable()).toEqual([true, true, false, true]);
    (await buffer.subBuffer(6, 2).map("write")).unmap();
    expect(await readable()).toEqual([true, true, true, true]);
  });

  test("spreads its mark through launches and copies that were queued before it was known", async () => {
    const { device, doom } = await failing();
    const other = await openDouble();
    const second = device.createStream();
    doom("write");
    const x = Tensor.from([1, 2], { device, dtype: "int32" });
    const y = Tensor.empty([2], { device, dtype: "int32" });
    second.launch(increment, [2], { x, y });
    const far = y.to(other);
    x.fill(5);
    expect(await Promise.all([y.read(), far.read(), far.buffer.map("read"), x.read()].map(outcomeOf))).toEqual([
      "EXECUTION_FAILED",
      "EXECUTION_FAILED",
      "EXECUTION_FAILED",
      Int32Array.of(5, 5),
    ]);
    // Only the stream on which something failed reports it.
    expect(await Promise.all([second, other, device].map((each) => outcomeOf(each.synchronize())))).toEqual([
      "ok",
      "ok",
      "EXECUTION_FAILED",
    ]);
    second.launch(increment, [1], { x, y });
    expect(await outcomeOf(y.read())).toBe("EXECUTION_FAILED");
    second.launch(increment, [2], { x, y });
    expect(await y.read()).toEqual(Int32Array.of(6, 6));
  });

  test.each([false, true])("leaves a mark on an image that a clear removes (native: %s)", async (nativeImages) => {
    const { device, doom } = await failing({ nativeImages });
    const image = device.createImage({ width: 3, height: 3, format: "r32float" });
    doom("write");
    image.write(new Float32Array(9));
    expect(await outcomeOf(image.read())).toBe("EXECUTION_FAILED");
    image.clear();
    expect(await image.read()).toEqual(new Uint8Array(36));
  });

  test("leaves no mark on what an arena or a resizable buffer hands out next", async () => {
    const { device, doom } = await failing();
    const [arena, resizable] = [new ScratchArena(device, 8), new ResizableBuffer(device)];
    for (const next of [() => arena.rewind() ?? arena.take(8), () => resizable.resize(8)]) {
      const outcomes = [true, false].map((fails) => {
        const buffer = next();
        if (fails) doom("fill");
        device.stream.fill(buffer.subBuffer(fails ? 0 : 4), 1);
        return device.stream.read(buffer).then(
          () => "ok",
          (error) => error.code,
        );
      });
      expect(await Promise.all(outcomes)).toEqual(["EXECUTION_FAILED", "ok"]);
    }
  });

  test("also fails the stream that carries its mark to wrapped memory or foreign work", async () => {
    const { device, doom } = await failing();
    const [buffer, stream] = [device.allocate(4), device.createStream()];
    doom("fill");
    device.stream.fill(buffer, 1);
    stream.copy(buffer, device.wrapBuffer(new Uint8Array(4)));
    expect(await outcomeOf(stream.synchronize())).toBe("EXECUTION_FAILED");
    stream.external(() => {}, { reads: [buffer] });
    expect(await outcomeOf(stream.synchronize())).toBe("EXECUTION_FAILED");
  });

  test("is not hidden by another stream's, when the device reports both", async () => {
    const { device } = await failing();
    for (const text of ["first", "second"]) device.createStream().enqueue(() => Promise.reject({ message: text }));
    await expect(device.synchronize()).rejects.toThrow(/first.*1 more.*second/);
  });

  test("does not pass its mark to the next owner of the block", async () => {
    const { device, doom } = await failing();
    doom("fill");
    Tensor.zeros([4], { device }).dispose();
    expect(await outcomeOf(Tensor.empty([4], { device }).read())).toBeInstanceOf(Float32Array);
    expect(device.native.calls.allocate).toBe(1);
  });

  test("on a stream that is then disposed is reported by the device", async () => {
    const { device, doom } = await failing();
    const buffer = device.allocate(4);
    doom("fill");
    {
      using stream = device.createStream();
      stream.fill(buffer, 1);
    }
    await outcomeOf(device.stream.read(buffer));
    expect([await outcomeOf(device.synchronize()), await outcomeOf(device.synchronize())]).toEqual([
      "EXECUTION_FAILED",
      "ok",
    ]);
  });
});

test("a loss settles even what waits for a task that never ends, here or on another device", async () => {
  const [device, other] = [await openDouble(), await openDouble()];
  const second = device.createStream();
  for (const { stream } of [device, other]) stream.enqueue(() => new Promise(() => {}));
  second.waitFor(other.stream.record());
  const event = second.record();
  const pending = [device.stream.read(device.allocate(4)), second.synchronize(), event.synchronize(), event.native];
  device.native.lose();
  expect(await Promise.all(pending.map(outcomeOf))).toEqual(Array(4).fill("DEVICE_LOST"));
  expect(() => device.allocate(1)).toThrow(await device.lost);
});
