// Each opens a page in a browser with a new profile, which lasts until the test ends. `serve` gives the page's address,
// with or without cross-origin isolation, and `sharesMemory` says whether the page is to have a SharedArrayBuffer.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { onTestFinished, vi } from "vitest";
import { COMPONENTS } from "../support/components.ts";

/** `prepare` gets a new home folder, and gives the command. All the processes that it starts end with the test. */
function start(prepare: (home: string) => string[]) {
  const home = mkdtempSync(join(tmpdir(), "halyard-browser-"));
  const [file, ...args] = prepare(home);
  const child = spawn(file, args, {
    env: { ...process.env, HOME: home, TMPDIR: home },
    detached: true,
    stdio: "ignore",
  });
  const exited = once(child, "exit");
  onTestFinished(async () => {
    if (child.exitCode === null && child.signalCode === null) process.kill(-child.pid);
    await exited;
    rmSync(home, { recursive: true, maxRetries: 20 });
  });
}

async function freePort() {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address();
  await once(server.close(), "close");
  return port;
}

async function firefox(serve, sharesMemory: boolean) {
  const url = await serve(sharesMemory);
  start((home) => {
    // With no names to look up, it cannot reach its maker's services.
    writeFileSync(join(home, "user.js"), 'user_pref("network.dns.disabled", true);');
    return [COMPONENTS.firefox.path, "--headless", "--no-remote", "--profile", home, url];
  });
}

/** WebKitGTK has no headless mode. Unlike Safari, it shares memory only if told to, even in an isolated page. */
async function webkit(serve, sharesMemory: boolean) {
  const url = await serve(true);
  const port = await freePort();
  start(() => [
    "env",
    `JSC_useSharedArrayBuffer=${sharesMemory}`,
    "xvfb-run",
    "--auto-servernum",
    COMPONENTS.webkit.path,
    `--port=${port}`,
  ]);
  const driver = `http://127.0.0.1:${port}`;
  const command = async (path, body) => {
    const response = await fetch(`${driver}/${path}`, { method: "POST", body: JSON.stringify(body) });
    const { value } = await response.json();
    if (!response.ok) throw new Error(`WebKitWebDriver: ${value.message}`);
    return value;
  };
  await vi.waitFor(() => fetch(`${driver}/status`), { timeout: 60_000 });
  const { sessionId } = await command("session", { capabilities: { alwaysMatch: { pageLoadStrategy: "none" } } });
  await command(`session/${sessionId}/url`, { url });
}

export const BROWSERS = { firefox, webkit };
