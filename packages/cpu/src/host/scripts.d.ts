/** The text of a source file's bundle, which the build inlines. */
declare module "*?script" {
  const script: string;
  export default script;
}
