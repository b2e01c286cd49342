import { Unavailable } from "../harness/suite.ts";
import { importPeer, peerVersion } from "./install.ts";
import { LLAMA_CPP } from "./names.ts";

interface Sequence {
  clearHistory(): Promise<void>;
  evaluate(tokens: number[], options: object): AsyncGenerator<number>;
}

/** The part of its API that is used here. */
interface LlamaCpp {
  getLlama(options: object): Promise<{
    loadModel(options: object): Promise<{ createContext(options: object): Promise<{ getSequence(): Sequence }> }>;
  }>;
}

/** Continues prompts with the likeliest tokens, in the project's own prebuilt binary. */
export async function llamaCpp(modelPath: string, threads: number) {
  const { getLlama } = await importPeer<LlamaCpp>(LLAMA_CPP);
  const llama = await getLlama({ gpu: false, build: "never", maxThreads: threads, logLevel: "error" }).catch(() => {
    throw new Unavailable(`${LLAMA_CPP} is installed only for x86-64 Linux`);
  });
  const model = await llama.loadModel({ modelPath });
  const sequence = (await model.createContext({ contextSize: 256, threads })).getSequence();
  return {
    threads,
    note: `${LLAMA_CPP} ${peerVersion(LLAMA_CPP)}`,
    async *continuation(prompt: number[]): AsyncGenerator<number> {
      await sequence.clearHistory();
      yield* sequence.evaluate(prompt, { temperature: 0 });
    },
  };
}
