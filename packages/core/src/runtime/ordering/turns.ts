// Giving the event loop a turn.

const LONGEST_TURN_MS = 4;

/** Taken now, as a test's fake timers may later replace it. */
const { setTimeout } = globalThis;

/** A message has no least delay, and a hidden tab does not throttle it. Jest's jsdom has only timers. */
function afterTurn(task: () => void): void {
  if (typeof MessageChannel === "undefined") {
    setTimeout(task);
    return;
  }
  const { port1, port2 } = new MessageChannel();
  port1.onmessage = () => {
    port1.close();
    task();
  };
  port2.postMessage(undefined);
}

export function nextTurn(): Promise<void> {
  return new Promise(afterTurn);
}

let lastTurnMs = 0;
let waiting: (() => void)[] | undefined;

/**
 * Calls `settle` now, or every few milliseconds after a turn of the event loop. Calls keep their order. Small work
 * finishes at once, so a loop that awaits it would otherwise run on microtasks alone, and starve timers and I/O.
 */
export function settleFairly(settle: () => void): void {
  if (waiting !== undefined) {
    waiting.push(settle);
  } else if (performance.now() - lastTurnMs < LONGEST_TURN_MS) {
    settle();
  } else {
    const batch = [settle];
    waiting = batch;
    afterTurn(() => {
      waiting = undefined;
      lastTurnMs = performance.now();
      for (const each of batch) each();
    });
  }
}
