export type { Dialect, KernelParts, Operation, Printer } from "./dialect.ts";
export { type PrintedKernel, printKernel } from "./print-kernel.ts";
