// The build puts these in place of `Symbol.dispose` and `Symbol.asyncDispose`, which WebKit lacks. There, compiled
// `using` looks for the registered symbols below, so it works with no polyfill, and Halyard sets no global.

const dispose: symbol = Symbol.dispose ?? Symbol.for("Symbol.dispose");
const asyncDispose: symbol = Symbol.asyncDispose ?? Symbol.for("Symbol.asyncDispose");

export { asyncDispose as "Symbol.asyncDispose", dispose as "Symbol.dispose" };
