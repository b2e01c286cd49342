// Functions that are one instruction.

/**
 * `head` is the function's, such as "f32v sqrt_f32(f32v a)". In `code`, %0 is the result, and %1 and so on are the
 * parameters. All are in registers of the class `register`. A parameter named `total` is updated in place, as the result.
 */
export function instruction(register: string, head: string, code: string): string {
  const names: string[] = head.match(/\w+(?=[,)])/g) ?? [];
  const inputs = names.filter((name) => name !== "total").map((name) => `"${register}"(${name})`);
  const asm = (output: string) => `__asm__("${code}" : ${output} : ${inputs.join(", ")});`;
  if (names.includes("total")) return `${head} { ${asm(`"+${register}"(total)`)} return total; }`;
  return `${head} { ${head.split(" ")[0]} r; ${asm(`"=${register}"(r)`)} return r; }`;
}
