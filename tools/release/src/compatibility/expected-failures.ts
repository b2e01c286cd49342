import type { ExpectedFailure } from "./kit.ts";

/**
 * The cases of the released kit that assert a refusal which has since been lifted. A program that was refused cannot
 * have been relied on, so lifting one breaks nothing. Each entry must fail on every backend that runs it, and today's
 * kit must keep the rest of what that case asserted.
 */
export const LIFTED_REFUSALS: readonly ExpectedFailure[] = [];
