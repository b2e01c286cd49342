import { parseArgs } from "node:util";
import type { DeviceOptions } from "@halyard/core";
import type { ConformanceOptions } from "../harness/session.ts";

export const USAGE = `Usage: halyard-conformance <module> [options]

Imports <module>, a package or a file that registers a Halyard platform, and runs the conformance cases on its device.

  --device NAME           the device to test (default: the first that <module> adds)
  --device-options JSON   options for opening it, such as '{"threads":2}'
  --second-device NAME    the other end of cross-device cases (default: the same device, opened again)
  --import MODULE         another module to import first, such as the second device's backend
  --filter TEXT           run only the cases whose "topic: name" holds TEXT
  --seed N                chooses the random data, programs and kernels (default: 1)
  --timeout MS            how long one case may take (default: 120000)
  --json                  print the report as JSON, and the progress on stderr
  -h, --help              print this

Exit code: 0 if every case passed or was skipped, 1 if one failed, 2 if the cases could not be run.`;

/** What the command line asks for. */
export interface Request {
  readonly module: string;
  readonly imports: readonly string[];
  readonly json: boolean;
  readonly options: Partial<ConformanceOptions>;
}

function parseWhole(flag: string, text: string | undefined): number | undefined {
  if (text === undefined) return undefined;
  if (!/^\d+$/.test(text)) throw new Error(`${flag} takes a whole number, but got "${text}"`);
  return Number(text);
}

function parseDeviceOptions(text = "{}"): DeviceOptions {
  const problem = `--device-options takes a JSON object, such as '{"threads":2}', but got ${text}`;
  if (!text.trimStart().startsWith("{")) throw new Error(problem);
  try {
    return JSON.parse(text);
  } catch (cause) {
    throw new Error(problem, { cause });
  }
}

/** Throws an error that tells the user what is wrong. */
export function parseRequest(args: string[]): Request | "help" {
  const { values, positionals } = parseArgs({
    args,
    allowPositionals: true,
    options: {
      device: { type: "string" },
      "device-options": { type: "string" },
      "second-device": { type: "string" },
      import: { type: "string", multiple: true },
      filter: { type: "string" },
      seed: { type: "string" },
      timeout: { type: "string" },
      json: { type: "boolean" },
      help: { type: "boolean", short: "h" },
    },
  });
  if (values.help) return "help";
  const [module] = positionals;
  if (module === undefined || positionals.length > 1) {
    throw new Error(`give one module, such as @halyard/cpu, not ${positionals.length}; --help lists the options`);
  }
  return {
    module,
    imports: values.import ?? [],
    json: values.json ?? false,
    options: {
      device: values.device,
      deviceOptions: parseDeviceOptions(values["device-options"]),
      secondDevice: values["second-device"],
      filter: values.filter,
      seed: parseWhole("--seed", values.seed),
      timeoutMs: parseWhole("--timeout", values.timeout),
    },
  };
}
