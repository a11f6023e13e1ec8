import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";
import { median } from "simple-statistics";
import { columns, count } from "../control/cli/terminal.ts";
import type { RunResult } from "../mod.ts";
import { hardware, measure, measureCommand, scratchFolder } from "./support/measure.ts";

interface Sample {
  turnsPerSecond: number;
  eventsPerTurn: number;
  peakMegabytes: number;
  commandSeconds: number;
}

/**
 * Agent turns a second and peak memory, beside both baselines. `--python` needs mesa, networkx and numba. The contestants
 * take turns, so that a slow spell of the machine falls on all of them; each figure is a median.
 */
export async function run(args: string[]): Promise<void> {
  const { values } = parseArgs({
    args,
    options: {
      products: { type: "string" },
      orders: { type: "string" },
      python: { type: "string", default: "python3" },
      agents: { type: "string", default: "100000" },
      rounds: { type: "string", default: "10" },
      repeats: { type: "string", default: "3" },
      million: { type: "boolean", default: false },
    },
  });
  const [agents, rounds] = [Number(values.agents), Number(values.rounds)];
  const shop = (["products", "orders"] as const).flatMap((flag) => values[flag] ? [`--${flag}`, values[flag]] : []);

  async function ours(agents: number, workers: number): Promise<Sample> {
    using out = scratchFolder();
    const flags = ["--agents", agents, "--rounds", rounds, "--workers", workers, "--out", out.path, "--json"];
    const { stdout, seconds: commandSeconds, peakMegabytes } = await measureCommand(["simulate", ...shop, ...flags]);
    const { turns, events, seconds }: RunResult = JSON.parse(stdout);
    return { turnsPerSecond: turns / seconds.rounds, eventsPerTurn: events / turns, peakMegabytes, commandSeconds };
  }

  async function peer(name: string): Promise<Sample> {
    const script = fileURLToPath(new URL(`./peers/${name}_baseline.py`, import.meta.url));
    const { stdout, seconds, peakMegabytes } = await measure(values.python, [script, values.agents, values.rounds]);
    const { turns_per_second: turnsPerSecond, events } = JSON.parse(stdout);
    return { turnsPerSecond, eventsPerTurn: events / (agents * rounds), peakMegabytes, commandSeconds: seconds };
  }

  const contestants: [string, () => Promise<Sample>][] = [
    [`Mesa baseline, ${count(agents)} agents`, () => peer("mesa")],
    [`lmagent, ${count(agents)} agents, 1 worker`, () => ours(agents, 1)],
    [`lmagent, ${count(agents)} agents, 2 workers`, () => ours(agents, 2)],
    [`Compiled baseline, ${count(agents)} agents`, () => peer("compiled")],
  ];
  if (values.million) contestants.push(["lmagent, 1,000,000 agents, 2 workers", () => ours(1_000_000, 2)]);

  // Fills the caches, which are no part of a turn.
  await ours(100, 1);
  const samples = contestants.map((): Sample[] => []);
  for (let repeat = 0; repeat < Number(values.repeats); repeat++) {
    for (const [index, [, sample]] of contestants.entries()) samples[index].push(await sample());
  }
  const middle = (index: number, field: keyof Sample): number => median(samples[index].map((sample) => sample[field]));
  const ratio = (index: number, over: number): string =>
    (middle(index, "turnsPerSecond") / middle(over, "turnsPerSecond")).toFixed(2);
  console.log(`${hardware()}; ${rounds} rounds; medians of ${values.repeats}`);
  console.log(columns([
    ["", "turns/s", "× Mesa", "events/turn", "peak MB", "command s"],
    ...contestants.map(([name], index) => [
      name,
      count(middle(index, "turnsPerSecond")),
      ratio(index, 0),
      middle(index, "eventsPerTurn").toFixed(1),
      count(middle(index, "peakMegabytes")),
      middle(index, "commandSeconds").toFixed(1),
    ]),
  ]));
  console.log(`Two workers are ${ratio(2, 1)}× as fast as one.`);
  if (values.million) console.log(`A turn at 1,000,000 agents costs ${ratio(2, 4)}× what it does at ${count(agents)}.`);
}
