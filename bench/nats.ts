import { availableParallelism } from "node:os";
import { isDeepStrictEqual, parseArgs } from "node:util";
import { median } from "simple-statistics";
import type { ExperimentResult } from "../analysis/experiment/result.ts";
import { columns, count } from "../control/cli/terminal.ts";
import { Cluster } from "../tests/nats/cluster.ts";
import { hardware, measureCommand } from "./support/measure.ts";

const PROJECTED = { machines: 100, runs: 10_000, bytesPerSecond: 125e6 };

/**
 * One experiment on this machine's cores, directly and through a NATS server on loopback, turn about. Two sizes of it
 * tell what NATS costs once from what it costs for each run. Bytes are the server's own count.
 */
export async function run(args: string[]): Promise<void> {
  const { values } = parseArgs({
    args,
    options: {
      products: { type: "string" },
      orders: { type: "string" },
      agents: { type: "string", default: "10000" },
      seeds: { type: "string", default: "10" },
      repeats: { type: "string", default: "3" },
    },
  });
  const { products, orders } = values;
  const [agents, seeds] = [Number(values.agents), Number(values.seeds)];
  await using cluster = await Cluster.start();
  await cluster.workers(1, ["--workers", String(availableParallelism())]);
  const file = cluster.path("experiment.json");
  const arms = { popular: { "shop.recommender": "popular" } };
  Deno.writeTextFileSync(file, JSON.stringify({ base: { agents, rounds: 10 }, arms, sensitivity: false }));
  const shop = Object.entries({ products, orders }).flatMap(([flag, path]) => path ? [`--${flag}`, path] : []);

  async function sample(seeds: number, keep: string, nats: boolean) {
    const out = cluster.path("out");
    const flags = [...shop, "--seeds", seeds, "--keep", keep, "--out", out, ...nats ? ["--nats", cluster.url] : []];
    const before = await cluster.status("varz");
    const { stdout, seconds } = await measureCommand(["experiment", file, ...flags, "--json"]);
    const after = await cluster.status("varz");
    Deno.removeSync(out, { recursive: true });
    const { runs, bySeed }: ExperimentResult = JSON.parse(stdout);
    return { seconds, runs: runs.total, bySeed, bytes: after.in_bytes - before.in_bytes };
  }

  async function compare(seeds: number, keep: string) {
    const [local, spread] = [[], []] as Awaited<ReturnType<typeof sample>>[][];
    for (let repeat = 0; repeat < Number(values.repeats); repeat++) {
      local.push(await sample(seeds, keep, false));
      spread.push(await sample(seeds, keep, true));
      if (!isDeepStrictEqual(local[0].bySeed, spread[repeat].bySeed)) throw new Error("The results differ.");
    }
    const [localSeconds, natsSeconds] = [local, spread].map((samples) => median(samples.map(({ seconds }) => seconds)));
    return { keep, runs: local[0].runs, localSeconds, natsSeconds, bytes: median(spread.map(({ bytes }) => bytes)) };
  }

  // The shop is fitted once and cached, which neither side should be timed for.
  await sample(2, "none", true);
  const [small, large, kept] = [await compare(2, "none"), await compare(seeds, "none"), await compare(seeds, "all")];
  const each = (field: "natsSeconds" | "localSeconds" | "bytes"): number =>
    (large[field] - small[field]) / (large.runs - small.runs);
  const onceBytes = small.bytes - small.runs * each("bytes");
  const keptBytes = (kept.bytes - onceBytes) / kept.runs;
  console.log(`${hardware()}; ${count(agents)} agents, 10 rounds; medians of ${values.repeats}`);
  console.log(columns([
    ["Runs", "Kept", "Local, s", "NATS, s", "Ratio", "Bytes sent"],
    ...[small, large, kept].map(({ runs, keep, localSeconds, natsSeconds, bytes }) => [
      count(runs),
      keep,
      ...[localSeconds, natsSeconds, natsSeconds / localSeconds].map((value) => value.toFixed(2)),
      count(bytes),
    ]),
  ]));
  console.log(
    `Each further run: ${each("localSeconds").toFixed(3)} s local, ${each("natsSeconds").toFixed(3)} s on NATS`,
  );
  console.log(`Bytes: ${count(onceBytes)} once, ${count(each("bytes"))} a run, ${count(keptBytes)} a kept run`);

  const { machines, runs, bytesPerSecond } = PROJECTED;
  const startSeconds = small.natsSeconds - small.runs * each("natsSeconds") + machines * onceBytes / bytesPerSecond;
  const project = (bytes: number, seconds: number): string =>
    count(startSeconds + Math.max(runs / machines * seconds, runs * bytes / bytesPerSecond));
  const keptSeconds = each("natsSeconds") + (kept.natsSeconds - large.natsSeconds) / kept.runs;
  console.log(
    `Projection, not measured: ${count(runs)} runs take ${count(runs * each("localSeconds"))} s here. On ${machines} ` +
      `such machines at 1 Gbit/s they take ${project(each("bytes"), each("natsSeconds"))} s, ` +
      `or ${project(keptBytes, keptSeconds)} s if all are kept.`,
  );
}
