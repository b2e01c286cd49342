// The declarations must compile with neither the DOM library nor @webgpu/types, so they name no global type outright.

/** An instance of the global class `Name` where the program's types have that class, and else `Otherwise`. */
export type Global<Name extends string, Otherwise = never> =
  typeof globalThis extends Record<Name, { prototype: infer Instance }> ? Instance : Otherwise;
