import { readFile } from "node:fs/promises";
import { cpus, totalmem } from "node:os";
import { join } from "node:path";
import { modelFolder } from "../../workers/store/cache.ts";

export const CHECKOUT = join(import.meta.dirname!, "../..");

export interface Measured {
  stdout: string;
  seconds: number;
  /** NaN where the system has no /proc. */
  peakMegabytes: number;
}

/** Runs a program to its end. Throws with what it printed if it fails. */
export async function measure(program: string, args: string[], env?: Record<string, string>): Promise<Measured> {
  const startedMs = performance.now();
  const child = new Deno.Command(program, { args, env, stdout: "piped", stderr: "piped" }).spawn();
  let peakMegabytes = NaN;
  // The kernel keeps the high-water mark, so only growth in the last instant can be missed.
  const watch = setInterval(async () => {
    const status = await readFile(`/proc/${child.pid}/status`, "utf8").catch(() => "");
    peakMegabytes = Number(/VmHWM:\s*(\d+)/.exec(status)?.[1]) / 1024 || peakMegabytes;
  }, 50);
  const { success, stdout, stderr } = await child.output().finally(() => clearInterval(watch));
  const decoder = new TextDecoder();
  if (!success) throw new Error(`${program} ${args.join(" ")} failed:\n${decoder.decode(stderr)}`);
  return { stdout: decoder.decode(stdout), seconds: (performance.now() - startedMs) / 1000, peakMegabytes };
}

/** Runs a command of lmagent as a user would, in a process of its own. */
export function measureCommand(
  args: (string | number)[],
  env?: Record<string, string>,
  checkout = CHECKOUT,
): Promise<Measured> {
  return measure(Deno.execPath(), ["run", "-A", join(checkout, "main.ts"), ...args.map(String)], env);
}

/** The environment of a machine that has only the embedding model, with its cache under `folder`. */
export function emptyCache(folder: string): { LMAGENT_CACHE: string; LMAGENT_MODELS: string } {
  return { LMAGENT_CACHE: join(folder, "cache"), LMAGENT_MODELS: modelFolder() };
}

export function hardware(): string {
  return `${cpus().length} × ${cpus()[0].model}, ${Math.round(totalmem() / 2 ** 30)} GiB, Deno ${Deno.version.deno}`;
}

/** A temporary folder that is gone at the end of a `using` block. */
export function scratchFolder(): { path: string } & Disposable {
  const path = Deno.makeTempDirSync({ prefix: "lmagent-bench-" });
  return { path, [Symbol.dispose]: () => Deno.removeSync(path, { recursive: true }) };
}
