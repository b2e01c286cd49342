// A driver that runs workgroups on a CPU cuts the code at each barrier, and loops over the invocations in each piece.
// Where a block holds a barrier, PoCL 3 takes the last branch in it the same way for all of them, as if it were the
// block's own. A barrier at the block's end keeps the two apart.

import type { IrBlock } from "../../ir/nodes.ts";
import { rewrite, withBlocks } from "../../ir/rewrite.ts";
import { flatten } from "../../ir/walk.ts";

function closed(block: IrBlock): IrBlock {
  const isOpen = block.at(-1)?.op !== "barrier" && flatten(block).some(({ op }) => op === "barrier");
  return isOpen ? [...block, { op: "barrier", operands: [] }] : block;
}

/** Ends each inner block that holds a barrier with one. */
export function closeWithBarriers(body: IrBlock): IrBlock {
  return rewrite(body, (statement, out) => out.emit(withBlocks(statement, closed)));
}
