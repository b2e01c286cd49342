import { openDevice } from "@halyard/core";
import { afterAll, describe, expect, test } from "vitest";
import { EFFECTS, explain, upload } from "../src/device.ts";
import { distance, REFERENCES, speckle } from "./support/references.ts";

// A checked device also fails a kernel that reads or writes outside an image.
const device = await openDevice("cpu", { checked: true });
afterAll(() => device.close());

const download = async (image) => ({ width: image.width, height: image.height, pixels: await image.read() });

describe.each(REFERENCES)("$effect", ({ effect, reference, tolerance }) => {
  test.each([
    [53, 37],
    [1, 1],
    [2, 19],
  ])("matches plain JavaScript at %i × %i", async (width, height) => {
    const picture = speckle(width, height);
    using photo = upload(device, picture);
    using result = EFFECTS[effect](device.stream, photo);
    expect(distance(await download(result), reference(picture))).toBeLessThanOrEqual(tolerance);
  });

  test("is explained and run with nothing left allocated", async () => {
    {
      using photo = upload(device, speckle(53, 37));
      expect(await explain(EFFECTS[effect], photo)).not.toEqual([]);
      EFFECTS[effect](device.stream, photo).dispose();
    }
    await device.synchronize();
    expect(device.memoryStats().liveAllocations).toBe(0);
  });
});
