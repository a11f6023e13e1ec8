import { setTimeout as sleep } from "node:timers/promises";
import { parseArgs } from "node:util";
import { quantile } from "simple-statistics";
import { spawnServer } from "../tests/support/http_client.ts";
import { hardware, scratchFolder } from "./support/measure.ts";

const ASK_EVERY_MS = 10;
const IDLE_SECONDS = 5;
const WORST_RATIO = 5;
const ALWAYS_FINE_MS = 100;

/** How long status requests take while a large run is set up, played and saved, against the same server at rest. */
export async function run(args: string[]): Promise<void> {
  const { values } = parseArgs({
    args,
    options: { agents: { type: "string", default: "100000" }, rounds: { type: "string", default: "20" } },
  });
  const [agents, rounds] = [Number(values.agents), Number(values.rounds)];
  using folder = scratchFolder();
  await using server = await spawnServer(["--runs", folder.path]);

  /** Asks on a fixed beat, without waiting for answers, so that a stall counts for every request that it holds up. */
  async function sample(path: string, isOver: (status: string) => boolean): Promise<number[]> {
    const timesMs: Promise<number>[] = [];
    let over = false;
    for (; !over; await sleep(ASK_EVERY_MS)) {
      const askedMs = performance.now();
      timesMs.push(
        server.get(path).then(({ status }) => {
          over ||= isOver(status);
          return performance.now() - askedMs;
        }),
      );
    }
    return await Promise.all(timesMs);
  }

  const small = await server.start({ agents: 100, rounds: 1 });
  await server.until(small, "done");
  const idleUntilMs = performance.now() + IDLE_SECONDS * 1000;
  const idle = await sample(small, () => performance.now() > idleUntilMs);
  const large = await server.start({ agents, rounds });
  const busy = await sample(large, (status) => status !== "queued" && status !== "running");
  await server.until(large, "done");

  console.log(`Status requests, every ${ASK_EVERY_MS} ms. ${hardware()}`);
  const row = (timesMs: number[]) => {
    const [median, p99, worst] = quantile(timesMs, [0.5, 0.99, 1]).map((ms) => Number(ms.toFixed(1)));
    return { requests: timesMs.length, "median ms": median, "99th percentile ms": p99, "worst ms": worst };
  };
  console.table({ idle: row(idle), [`${agents} agents × ${rounds} rounds`]: row(busy) });
  const [idleMs, busyMs] = [quantile(idle, 0.99), quantile(busy, 0.99)];
  const allowedMs = Math.max(WORST_RATIO * idleMs, ALWAYS_FINE_MS);
  console.log(
    `99th percentile: ${(busyMs / idleMs).toFixed(1)} × idle, ${busyMs <= allowedMs ? "within" : "over"} the ${
      allowedMs.toFixed(0)
    } ms allowed.`,
  );
  if (busyMs > allowedMs) Deno.exitCode = 1;
}
