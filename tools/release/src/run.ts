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

/** How a program ended. */
export interface Outcome {
  /** Its exit code, the signal that ended it, or the reason that it could not start. */
  exit: number | string;
  output: string;
  errors: string;
}

/** Never rejects. */
export function runToEnd(program: string, args: readonly string[], { cwd, env }: Place): Promise<Outcome> {
  return new Promise((resolve) => {
    const options = { cwd, env: { ...USER_ENVIRONMENT, ...env }, maxBuffer: Number.POSITIVE_INFINITY };
    const child = execFile(program, args, options, (error, output, errors) =>
      resolve({ exit: error?.code ?? error?.signal ?? 0, output, errors }),
    );
    child.stdin?.end();
  });
}

/** Gives a program's standard output. If it fails, the error holds all that it printed. */
export async function run(program: string, args: readonly string[], place: Place): Promise<string> {
  const { exit, output, errors } = await runToEnd(program, args, place);
  if (exit === 0) return output;
  throw new Error(`${[program, ...args].join(" ")} ended with ${exit}:\n${errors}\n${output}`);
}
