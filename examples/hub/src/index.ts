export { runCommand } from "./command.ts";
export { type ModelFiles, modelFiles, readJson } from "./files.ts";
