// Work on the host that says which memory it uses.

import { Tensor } from "@halyard/core";
import { check, equal, rejectsCode } from "../../harness/assert.ts";
import { topic } from "../../harness/case.ts";
import { expectBytes, PLANNED_FAILURE, repeated, sleep } from "../../harness/probes.ts";

export const hostWorkCases = topic("host work", {
  async "a task with uses is ordered against other streams"(t) {
    const [first, second, third] = [t.stream(), t.stream(), t.stream()];
    const tensor = t.own(Tensor.empty([8], { device: t.device, dtype: "uint8" }));
    const order: string[] = [];
    first.enqueue(() => sleep(10).then(() => void order.push("before the write")));
    first.write(tensor.buffer, repeated(1, 8));
    second.enqueue(() => sleep(10).then(() => void order.push("task")), { writes: [tensor] });
    await third.read(tensor.buffer);
    equal(order, ["before the write", "task"], "when the read had arrived, what had run");
  },

  async "a read waits for the promise of external work"(t) {
    const buffer = t.buffer(8);
    let isDone = false;
    const finish = async () => {
      await sleep(20);
      isDone = true;
    };
    t.device.stream.external(finish, { writes: [buffer] });
    await t.stream().read(buffer);
    check(isDone, "the read arrived after the external work had finished");
  },

  async "external work that rejects is a failure of what it writes, and is named"(t) {
    const [stream, buffer] = [t.stream(), t.buffer(8)];
    const cause = new Error(PLANNED_FAILURE);
    stream.external(() => sleep(1).then(() => Promise.reject(cause)), { writes: [buffer] });
    await rejectsCode("EXECUTION_FAILED", stream.read(buffer));
    equal((await rejectsCode("EXECUTION_FAILED", stream.synchronize(), "external")).cause, cause, "the cause");
    stream.fill(buffer, 1);
    await expectBytes(buffer, 1);
  },
});
