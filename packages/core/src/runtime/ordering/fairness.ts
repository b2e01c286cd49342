// Small work finishes at once, so a loop that awaits it would run on microtasks alone, and starve timers and I/O.

const LONGEST_TURN_MS = 4;

let lastTurnMs = 0;
let waiting: (() => void)[] | undefined;

/** Calls `settle` now, or every few milliseconds after a turn of the event loop. Calls keep their order. */
export function settleFairly(settle: () => void): void {
  if (waiting !== undefined) {
    waiting.push(settle);
  } else if (performance.now() - lastTurnMs < LONGEST_TURN_MS) {
    settle();
  } else {
    const batch = [settle];
    waiting = batch;
    // Not a timer, which has a least delay and which a browser throttles in a hidden tab.
    const { port1, port2 } = new MessageChannel();
    port1.onmessage = () => {
      port1.close();
      waiting = undefined;
      lastTurnMs = performance.now();
      for (const each of batch) each();
    };
    port2.postMessage(undefined);
  }
}
