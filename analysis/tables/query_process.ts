// The process of `queryApart`. It keeps to its limits by itself, so it ends even if the server is gone.
import { writeFileSync } from "node:fs";
import { InputError } from "../../world/errors.ts";
import { openRun } from "./open_run.ts";
import type { QueryReply, QueryRequest } from "./query_apart.ts";

const WATCH_EVERY_MS = 10;
const STANDARD_OUTPUT = 1;

const request: QueryRequest = await new Response(Deno.stdin.readable).json();

function endWith(reply: QueryReply): void {
  writeFileSync(STANDARD_OUTPUT, JSON.stringify(reply));
  // An ordinary exit would wait for DuckDB's threads.
  Deno.kill(Deno.pid, "SIGKILL");
}

setTimeout(() => endWith({ exceeded: "seconds" }), request.seconds * 1000);
setInterval(() => {
  if (Deno.memoryUsage().rss > request.memoryMegabytes * 1e6) endWith({ exceeded: "memory" });
}, WATCH_EVERY_MS);

try {
  const tables = await openRun(request.folder, {
    sandboxed: true,
    resultMegabytes: request.resultMegabytes,
    // So that a large sort or join goes to disk before the watch ends it.
    workingMegabytes: request.memoryMegabytes / 2,
  });
  endWith(await tables.table(request.sql, undefined, request.rows));
} catch (error) {
  if (!(error instanceof InputError)) throw error;
  endWith({ refusal: error.message });
}
