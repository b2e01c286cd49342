/** Runs a command on its arguments, and reports its failure in one line. */
export async function runCommand(name: string, main: (args: string[]) => Promise<void>): Promise<void> {
  // pnpm runs a script in the workspace's root, and hands on the "--" that npm needs before a script's options.
  process.chdir(process.env.INIT_CWD ?? ".");
  // A reader such as `head` may leave early.
  process.stdout.on("error", (error: NodeJS.ErrnoException) => process.exit(error.code === "EPIPE" ? 0 : 1));
  await main(process.argv.slice(process.argv[2] === "--" ? 3 : 2)).catch((error: Error) => {
    console.error(`${name}: ${error.message.trim().replaceAll(/\s*\n\s*/g, " ")}`);
    process.exitCode = 1;
  });
}
