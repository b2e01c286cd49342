import { join } from "node:path";
import ts from "typescript";

/** Loads files as a user's strict project for Node does. */
export function createProgram(files: readonly string[]): ts.Program {
  return ts.createProgram(files, {
    target: ts.ScriptTarget.ES2022,
    lib: ["lib.es2023.d.ts", "lib.esnext.disposable.d.ts", "lib.dom.d.ts"],
    module: ts.ModuleKind.NodeNext,
    moduleDetection: ts.ModuleDetectionKind.Force,
    types: ["node", "@webgpu/types"],
    strict: true,
    allowJs: true,
    checkJs: true,
    skipLibCheck: true,
    noEmit: true,
  });
}

/** Loads a package's source by its own tsconfig.json, with `moreFiles` besides. */
export function loadProject(folder: string, moreFiles: readonly string[] = []): ts.Program {
  const { config } = ts.readConfigFile(join(folder, "tsconfig.json"), ts.sys.readFile);
  const { fileNames, options, errors } = ts.parseJsonConfigFileContent(config, ts.sys, folder);
  return ts.createProgram({ rootNames: [...fileNames, ...moreFiles], options, configFileParsingDiagnostics: errors });
}

/** A program's errors as tsc prints them, or "". */
export function typeErrors(program: ts.Program): string {
  return ts.formatDiagnostics(ts.getPreEmitDiagnostics(program), ts.createCompilerHost({}));
}
