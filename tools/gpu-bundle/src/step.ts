import { execFile } from "node:child_process";

const LOG_TAIL_LENGTH = 4000;

/** One program that the proof runs. */
export interface Step {
  readonly name: string;
  readonly command: readonly [string, ...string[]];
  readonly limitSeconds: number;
  /** It prints JSON, which goes into the report. */
  readonly printsJson: boolean;
  /** The host need not have it. */
  readonly optional?: boolean;
  /** The name of an earlier step. If that ran and did not pass, this one is skipped. */
  readonly needs?: string;
  readonly env?: NodeJS.ProcessEnv;
}

/** What became of a step. */
export interface StepResult {
  readonly name: string;
  readonly status: "passed" | "failed" | "timed out" | "skipped";
  readonly seconds: number;
  readonly result?: Readonly<Record<string, unknown>>;
  /** The end of what else it printed. */
  readonly log: string;
}

function parse(text: string): StepResult["result"] {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

/** Runs a step in a process of its own, so that a crash or a lost GPU costs that step alone. It never rejects. */
export function runStep({ name, command, limitSeconds, printsJson, optional, env }: Step): Promise<StepResult> {
  const [program, ...args] = command;
  const start = performance.now();
  const options = {
    env,
    timeout: Math.max(1, limitSeconds * 1000),
    killSignal: "SIGKILL",
    maxBuffer: 2 ** 26,
  } as const;
  return new Promise((resolve) => {
    execFile(program, args, options, (error, output, errors) => {
      const result = printsJson ? parse(output) : undefined;
      const log = `${result ? "" : output}${errors}${error ? `\nended with ${error.signal ?? error.code}` : ""}`;
      let status: StepResult["status"] = error || (printsJson && !result) ? "failed" : "passed";
      if (error?.killed) status = "timed out";
      if (optional && (error?.code === "ENOENT" || result?.missing)) status = "skipped";
      const seconds = Math.round(performance.now() - start) / 1000;
      resolve({ name, status, seconds, result, log: log.trim().slice(-LOG_TAIL_LENGTH) });
    });
  });
}
