import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { cacheFolder } from "../../workers/store/cache.ts";

const MODELS = { text: "SmolLM2-135M-Instruct", vision: "SmolVLM-256M-Instruct" };
const START_MS = 120_000;

/** Starts llama.cpp's own server, as install.sh left it, on a free loopback port. `contextTokens` is for each slot. */
export async function startLlamaServer(model: keyof typeof MODELS, { contextTokens = 4096, slots = 4 } = {}) {
  const folder = join(cacheFolder(), "llama");
  const stem = join(folder, MODELS[model]);
  if (!existsSync(`${stem}.gguf`)) throw new Error(`Cannot find "${stem}.gguf"; run tests/llama/install.sh first`);
  const probe = Deno.listen({ hostname: "127.0.0.1", port: 0 });
  const { port } = probe.addr;
  probe.close();
  const flags = [
    "-m",
    `${stem}.gguf`,
    "--host",
    "127.0.0.1",
    "--port",
    port,
    "-np",
    slots,
    "-c",
    contextTokens * slots,
  ];
  if (model === "vision") flags.push("--mmproj", `${stem}.mmproj.gguf`);
  // Threads that wait for each other crawl on a busy machine.
  flags.push("--threads", Math.max(1, navigator.hardwareConcurrency >> 1));
  const child = spawn(join(folder, "env/bin/llama-server"), flags.map(String), { stdio: ["ignore", "ignore", "pipe"] });
  const exited = once(child, "close");
  let log = "";
  child.stderr.on("data", (chunk) => log = (log + chunk).slice(-2000));
  const close = async () => {
    child.kill("SIGKILL");
    await exited;
  };
  const isReady = async () => {
    const response = await fetch(`http://127.0.0.1:${port}/health`).catch(() => null);
    await response?.body?.cancel();
    return response?.ok;
  };
  const deadline = Date.now() + START_MS;
  while (!await isReady()) {
    if (child.exitCode !== null || child.signalCode !== null || Date.now() > deadline) {
      await close();
      throw new Error(`llama-server did not start:\n${log}`);
    }
    await sleep(100);
  }
  return { baseUrl: `http://127.0.0.1:${port}/v1`, close, [Symbol.asyncDispose]: close };
}
