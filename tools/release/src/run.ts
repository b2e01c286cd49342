import { execFile } from "node:child_process";

/** The variables of a user's shell: none of those by which pnpm, npx and vitest describe this workspace. */
const USER_ENVIRONMENT = Object.fromEntries(
  Object.entries(process.env).filter(
    ([name]) => !/^(npm_(?!config_(registry|cache)$)|pnpm_config_|NODE_PATH$|NODE_ENV$|FORCE_COLOR$)/.test(name),
  ),
);

/** Where a program runs, and the variables that it gets besides a user's own. */
export interface Place {
  cwd: string;
  env?: Record<string, string>;
}

/** Gives a program's standard output. If it fails, the error holds all that it printed. */
export function run(program: string, args: readonly string[], { cwd, env }: Place): Promise<string> {
  return new Promise((resolve, reject) => {
    const child = execFile(program, args, { cwd, env: { ...USER_ENVIRONMENT, ...env } }, (error, output) =>
      error ? reject(new Error(`${error.message}\n${output}`)) : resolve(output),
    );
    child.stdin?.end();
  });
}
