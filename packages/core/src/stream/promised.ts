/**
 * Runs the body of a method that returns a promise. A bad argument rejects as any mistake does, loudly if nobody
 * handles it. A failure in the background is also reported by its stream, so a dropped promise stays quiet about it.
 */
export function promised<T>(start: () => Promise<T>): Promise<T> {
  try {
    const result = start();
    result.catch(() => {});
    return result;
  } catch (error) {
    return Promise.reject(error);
  }
}
