/**
 * Runs the body of a method that returns a promise. A bad argument rejects as any mistake does, loudly if nobody
 * handles it. A failure in the background may come while the caller awaits something else, and must not end the process.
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
