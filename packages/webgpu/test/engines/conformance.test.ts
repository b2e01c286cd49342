// Each project of vitest.config.ts that includes this file names its browser in ENGINE.

import { afterAll, expect, test } from "vitest";
import { buildPages } from "../support/site.ts";
import { BROWSERS } from "./browsers.ts";

const pages = await buildPages(new URL("page", import.meta.url));
afterAll(() => pages.close());

test.each([true, false])(
  "the kit passes on cpu, with shared memory: %s",
  { timeout: 600_000 },
  async (sharesMemory) => {
    const { report, errors, isShared } = await new Promise((onPost, reject) => {
      BROWSERS[process.env.ENGINE]((isolated) => pages.serve({ isolated, onPost }), sharesMemory).catch(reject);
    });
    expect(errors).toEqual([]);
    expect(isShared).toBe(sharesMemory);
    expect(report.results.filter(({ status }) => status === "failed")).toEqual([]);
    expect(report.passed).toBeGreaterThan(5 * report.skipped);
  },
);
