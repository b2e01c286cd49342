import { spawnSync } from "node:child_process";
import { statSync } from "node:fs";
import { availableParallelism } from "node:os";
import { openDevice } from "@halyard/core";
import { Decoder, loadModel } from "chat";
import { median } from "../harness/statistics.ts";
import { type Gauge, HALYARD, type Row, speedAtLeast } from "../harness/suite.ts";
import { llamaCpp } from "../peers/llama-cpp.ts";
import { LLAMA_CPP, LLAMA_CPP_ALONE } from "../peers/names.ts";
import { inExamples, smolAs } from "./files.ts";

/** A loaded model, which gives the likeliest tokens after a prompt. */
interface Engine {
  readonly threads: number;
  readonly note: string;
  continuation(prompt: number[]): AsyncGenerator<number>;
}

/** Any language model carries on a cycle of tokens, however it is quantised. That is the rows' check. */
const CYCLE = [1296, 4583, 820, 7135, 2468, 9021, 3377, 612];
const cycled = (length: number): number[] => Array.from({ length }, (_, at) => CYCLE[at % CYCLE.length] as number);

async function halyard(platform: string, path: string): Promise<Engine> {
  const device = await openDevice(platform);
  const { model } = await loadModel(path, device);
  return {
    threads: availableParallelism(),
    note: device.info.description,
    async *continuation(prompt) {
      using decoder = new Decoder(model, 256);
      decoder.feed(prompt);
      yield* decoder.generate();
    },
  };
}

/** Prefill is timed up to the first token, and decoding from it. */
export function llamaRow(phase: "decode" | "prefill", type: string, platform: string, ratio: number): Row {
  const [promptLength, answerLength] = phase === "decode" ? [32, 33] : [128, 1];
  const contender = (load: (path: string) => Promise<Engine>) => async () => {
    const { threads, note, continuation } = await load(await smolAs(type));
    let [answer, timesMs]: [number[], number[]] = [[], []];
    return {
      threads,
      note,
      async run() {
        [answer, timesMs] = [[], [performance.now()]];
        for await (const token of continuation(cycled(promptLength))) {
          timesMs.push(performance.now());
          if (answer.push(token) === answerLength) break;
        }
      },
      elapsedMs: () => (timesMs.at(-1) as number) - (timesMs[phase === "decode" ? 1 : 0] as number),
      result: () => answer,
    };
  };
  return {
    name: `${phase}-${type.toLowerCase()}-${platform}`,
    title: `SmolLM2-135M in ${type} on ${platform}: ${phase === "decode" ? "one token" : "a prompt of 128 tokens"}`,
    operations: phase === "decode" ? answerLength - 1 : 1,
    contenders: {
      [HALYARD]: contender((path) => halyard(platform, path)),
      [LLAMA_CPP]: contender((path) => llamaCpp(path, availableParallelism())),
      [LLAMA_CPP_ALONE]: contender((path) => llamaCpp(path, 1)),
    },
    expected: () => ({ values: cycled(answerLength) }),
    targets: [speedAtLeast(ratio, LLAMA_CPP)],
  };
}

const REPORT_PEAK = `data:text/javascript,process.on("exit",()=>console.error("peak",process.resourceUsage().maxRSS))`;

/** Runs the chat command, and gives the number that `pattern` finds in its report. */
function chatFigure(path: string, platform: string, tokens: number, pattern: RegExp): number {
  const command = [inExamples("chat/dist/main.js"), "Why is the sky blue?", "--model", path, "--device", platform];
  const args = ["--import", REPORT_PEAK, ...command, "--tokens", `${tokens}`, "--temperature", "0"];
  const { stderr, status } = spawnSync(process.execPath, args, { encoding: "utf8" });
  if (status !== 0) throw new Error(stderr);
  return Number([...stderr.matchAll(pattern)].at(-1)?.[1]);
}

/** What the chat command costs a user. */
export function chatGauges(platform: string): Gauge[] {
  const name = `chat-${platform}`;
  return [
    {
      name: `${name}-first-token`,
      title: `From the start of chat to its first token, Q8_0 on ${platform}, warm caches`,
      unit: "s",
      atMost: 2,
      async measure() {
        const path = await smolAs("Q8_0");
        return median(Array.from({ length: 5 }, () => chatFigure(path, platform, 1, /after ([\d.]+) s/g)));
      },
    },
    {
      name: `${name}-memory`,
      title: `Peak memory of chat past its weights, KV cache included, Q8_0 on ${platform}`,
      unit: "MB",
      atMost: 250,
      async measure() {
        const path = await smolAs("Q8_0");
        return (1024 * chatFigure(path, platform, 64, /peak (\d+)/g) - statSync(path).size) / 1e6;
      },
    },
  ];
}
