import { readFile } from "node:fs/promises";
import { cpus, totalmem } from "node:os";
import { fileURLToPath } from "node:url";

const MAIN = fileURLToPath(new URL("../../main.ts", import.meta.url));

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
export function measureCommand(args: (string | number)[], env?: Record<string, string>): Promise<Measured> {
  return measure(Deno.execPath(), ["run", "-A", MAIN, ...args.map(String)], env);
}

export function hardware(): string {
  return `${cpus().length} × ${cpus()[0].model}, ${Math.round(totalmem() / 2 ** 30)} GiB, Deno ${Deno.version.deno}`;
}

/** A temporary folder that is gone at the end of a `using` block. */
export function scratchFolder(): { path: string } & Disposable {
  const path = Deno.makeTempDirSync({ prefix: "lmagent-bench-" });
  return { path, [Symbol.dispose]: () => Deno.removeSync(path, { recursive: true }) };
}
