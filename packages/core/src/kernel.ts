export type { ValueType } from "./kernel/ir/program.ts";
