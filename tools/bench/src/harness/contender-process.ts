import { type ChildProcess, fork } from "node:child_process";
import { once } from "node:events";
import { fileURLToPath } from "node:url";
import type { Reply, Service } from "./service.ts";
import { Unavailable } from "./suite.ts";

/** A process for one contender, so that none shares a heap, a compiler's feedback or a global with another. */
export class ContenderProcess implements AsyncDisposable {
  readonly #child: ChildProcess;
  readonly #ended: Promise<string>;

  /** `entry` is a module that calls `serve`. */
  constructor(entry: URL) {
    this.#child = fork(fileURLToPath(entry), { execArgv: [...process.execArgv, "--expose-gc"] });
    this.#ended = once(this.#child, "exit").then(
      ([code, signal]) => `its process ended with ${signal ?? `code ${code}`}`,
      (error: Error) => `its process failed: ${error.message}`,
    );
  }

  /** One call at a time. */
  async call<M extends keyof Service>(
    method: M,
    ...[argument]: Parameters<Service[M]>
  ): Promise<Awaited<ReturnType<Service[M]>>> {
    const reply = await new Promise<Reply>((resolve) => {
      this.#child.once("message", resolve);
      this.#ended.then((error) => resolve({ error, unavailable: false }));
      this.#child.send({ method, argument });
    });
    if ("error" in reply) throw new (reply.unavailable ? Unavailable : Error)(reply.error);
    return reply.value as Awaited<ReturnType<Service[M]>>;
  }

  async [Symbol.asyncDispose](): Promise<void> {
    if (this.#child.connected) this.#child.disconnect();
    await this.#ended;
  }
}
