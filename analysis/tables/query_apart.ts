import { resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { InputError } from "../../world/errors.ts";
import type { Result } from "./open_run.ts";

export interface QueryLimits {
  /** More rows than this are cut off. */
  rows: number;
  seconds: number;
  /** A larger result is refused. */
  resultMegabytes: number;
  /** Of the whole process. */
  memoryMegabytes: number;
}

export interface QueryRequest extends QueryLimits {
  folder: string;
  sql: string;
}

export type QueryReply = Result | { refusal: string } | { exceeded: "seconds" | "memory" };

const own = (path: string): string => fileURLToPath(new URL(path, import.meta.url));

/**
 * Runs someone else's SELECT in a process of its own, and gives its result as JSON values. DuckDB's own memory limit
 * and interrupt do not reach every function: `repeat('x', 900000000)` takes 3.6 GB under a limit of 200 MB. Throws an
 * `InputError` for a fault in the SQL, or past a limit.
 */
export async function queryApart(folder: string, sql: string, limits: QueryLimits): Promise<Result> {
  // What DuckDB spills must go even if the process is killed.
  const scratch = await Deno.makeTempDir({ prefix: "lmagent-" });
  try {
    const heap = `--v8-flags=--max-old-space-size=${Math.round(limits.memoryMegabytes / 2)}`;
    const child = new Deno.Command(Deno.execPath(), {
      args: ["run", "-A", "--quiet", heap, "--config", own("../../deno.json"), own("query_process.ts")],
      env: { TMPDIR: scratch, TEMP: scratch },
      cwd: scratch,
      stdin: "piped",
      stdout: "piped",
      stderr: "piped",
    }).spawn();
    const request: QueryRequest = { ...limits, folder: resolve(folder), sql };
    const [{ stdout, stderr }] = await Promise.all([
      child.output(),
      new Blob([JSON.stringify(request)]).stream().pipeTo(child.stdin),
    ]);
    const [answer, complaint] = [stdout, stderr].map((bytes) => new TextDecoder().decode(bytes));
    if (!answer && !/out of memory|invalid size/i.test(complaint)) throw new Error(`A query crashed: ${complaint}`);
    const reply: QueryReply = answer ? JSON.parse(answer) : { exceeded: "memory" };
    if ("rows" in reply) return reply;
    if ("refusal" in reply) throw new InputError(reply.refusal);
    const limit = reply.exceeded === "seconds" ? `${limits.seconds} s` : `${limits.memoryMegabytes} MB of memory`;
    throw new InputError(`The query takes over ${limit}: ask for less, or use the query command, which has no limit.`);
  } finally {
    await Deno.remove(scratch, { recursive: true });
  }
}
