import type { Suite } from "../harness/suite.ts";
import { allocationRows } from "./allocation.ts";
import { transferRow } from "./transfers.ts";

/** Transfers and allocation on the cpu device. */
export const suite: Suite = {
  rows: [
    ...(["write", "read", "fill"] as const).flatMap((kind) => [
      transferRow(kind, { host: 0, device: 0 }),
      transferRow(kind, { host: 3, device: 1 }),
    ]),
    ...allocationRows,
  ],
};
