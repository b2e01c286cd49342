// Compiled `using` falls back on this symbol in a browser that has none, and Halyard must see the same one as it loads.
if (Symbol.dispose === undefined) Object.assign(Symbol, { dispose: Symbol.for("Symbol.dispose") });
