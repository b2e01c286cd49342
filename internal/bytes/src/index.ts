export { RangeAllocator, type Span } from "./range-allocator.ts";
export { roundDown, roundUp } from "./rounding.ts";
