import { breakIf, kernel, loop, output, select, type Value, type Variable, variable, when } from "@halyard/core/kernel";
import { equal, throwsCode } from "../../harness/assert.ts";
import { topic } from "../../harness/case.ts";
import type { CaseContext } from "../../harness/context.ts";
import { sequence, zeros } from "./evaluate.ts";

type Integer = Value<"int32">;

const POINTS = 70;

/** Checks what `body` leaves in a variable that starts at 0, at each point. */
async function checkTotals(
  t: CaseContext,
  body: (total: Variable<"int32">, i: Integer) => void,
  expected: (i: number) => number,
): Promise<void> {
  const totals = kernel({ y: output("int32") }, ({ y }, [i]) => {
    const total = variable("int32", 0);
    body(total, i);
    y.set(i, total.get());
  });
  const y = zeros(t, "int32", [POINTS]);
  t.device.stream.launch(totals, [POINTS], { y });
  equal(await y.read(), sequence(POINTS, expected));
}

function increase(total: Variable<"int32">, amount: Integer | number): void {
  total.set(total.get().add(amount));
}

function collatzSteps(start: number): number {
  return start <= 1 ? 0 : 1 + collatzSteps(start % 2 ? 3 * start + 1 : start / 2);
}

export const controlCases = topic(
  "kernel control flow",
  {
    "neighbouring points take different branches": (t) =>
      checkTotals(
        t,
        (total, i) => {
          const odd = () =>
            when(
              i.rem(3).eq(0),
              () => total.set(1),
              () => total.set(i),
            );
          when(i.and(1).eq(1), odd, () => when(i.gt(40), () => total.set(-1)));
        },
        (i) => (i % 2 ? (i % 3 ? i : 1) : i > 40 ? -1 : 0),
      ),

    "a loop's bounds vary by point, and may be empty or reversed": (t) =>
      checkTotals(
        t,
        (total, i) => loop(i.rem(5).sub(2), i.rem(7).sub(1), (step) => increase(total, step.add(100))),
        (i) => sequence((i % 7) - (i % 5) + 1, (step) => step + (i % 5) + 98).reduce((a, b) => a + b, 0),
      ),

    "a loop's bounds are read once, and may be the extremes of int32": (t) =>
      checkTotals(
        t,
        (total, i) => {
          total.set(i.and(3));
          loop(0, total.get(), () => increase(total, 1));
          loop(
            i
              .and(3)
              .not()
              .xor(-(2 ** 31)),
            2 ** 31 - 1,
            () => increase(total, 10),
          );
          loop(-(2 ** 31), i.and(3).add(-(2 ** 31)), () => increase(total, 100));
        },
        (i) => (i & 3) * 112,
      ),

    "points leave a loop at different times": (t) =>
      checkTotals(
        t,
        (total, i) => {
          const value = variable("int32", i);
          loop(0, 2 ** 31 - 1, () => {
            const now = value.get();
            breakIf(now.le(1));
            value.set(select(now.and(1).eq(1), now.mul(3).add(1), now.div(2)));
            increase(total, 1);
          });
        },
        collatzSteps,
      ),

    "breakIf leaves only the innermost loop, also from inside a branch": (t) =>
      checkTotals(
        t,
        (total, i) =>
          loop(0, 3, () => {
            loop(0, 10, (step) => {
              when(i.and(1).eq(1), () => {
                breakIf(step.eq(i.rem(4)));
                increase(total, 100);
              });
              increase(total, 1);
            });
            increase(total, 10_000);
          }),
        (i) => 3 * (10_000 + (i % 2 ? 101 * (i % 4) : 10)),
      ),

    "a variable starts anew in each round, and get() is a snapshot": (t) =>
      checkTotals(
        t,
        (total, i) =>
          loop(0, 3, () => {
            const local = variable("int32", i);
            const before = local.get();
            increase(local, 5);
            increase(total, before.mul(local.get()));
          }),
        (i) => 3 * i * (i + 5),
      ),

    "blocks nest 32 deep": (t) =>
      checkTotals(
        t,
        (total, i) => {
          const nest = (depth: number): void => {
            total.set(depth);
            if (depth === 32) return;
            if (depth % 8 === 7) loop(0, select(i.gt(depth), 1, 0), () => nest(depth + 1));
            else when(i.gt(depth), () => nest(depth + 1));
          };
          nest(0);
        },
        (i) => Math.min(i, 32),
      ),

    "an expression is 2,000 operations deep": (t) => {
      const rounds = sequence(1000, (round) => round);
      return checkTotals(
        t,
        (total, i) => total.set(rounds.reduce((value, round) => value.mul(3).xor(round), i)),
        (i) => rounds.reduce((value, round) => Math.imul(value, 3) ^ round, i),
      );
    },

    "kernel() refuses an escaped value, a stray breakIf, an async body and mixed types"() {
      const bodies: ((i: Integer) => unknown)[] = [
        (i) => {
          let escaped = i;
          loop(0, 2, (step) => {
            escaped = step;
          });
          escaped.add(1);
        },
        (i) => breakIf(i.eq(0)),
        async (i) => i.add(await 1),
        (i) => i.add(i.cast("float32") as never),
        (i) => i.add(0.5),
      ];
      for (const body of bodies) throwsCode("INVALID_ARGUMENT", () => kernel({}, (_, [i]) => body(i)));
    },
  },
  ["kernels"],
);
