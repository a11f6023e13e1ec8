import { spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";
import { median } from "simple-statistics";
import { columns, count } from "../control/cli/terminal.ts";
import { query, type RunResult } from "../mod.ts";
import { hardware, measure, measureCommand, scratchFolder } from "./support/measure.ts";

interface Sample {
  turns: number;
  /** Responses to a recommended page, which is what a step of RecSim is. Unknown without impressions. */
  decisions: number;
}

const RECSIM_STEPS = "10000";

const own = (path: string): string => fileURLToPath(new URL(path, import.meta.url));

/** A recommender in a process of its own, which prints its address. */
async function served(program: string, ...args: string[]): Promise<{ url: string } & Disposable> {
  const child = spawn(program, args, { stdio: ["ignore", "pipe", "inherit"] });
  await once(child, "spawn");
  for await (const url of createInterface(child.stdout)) return { url, [Symbol.dispose]: () => void child.kill() };
  throw new Error(`${program} ${args.join(" ")} ended before it gave its address.`);
}

/**
 * What impressions and a recommender at a URL cost. `--recsim` is a Python that has RecSim. The contestants take turns,
 * so that a slow spell of the machine falls on all of them; each figure is a median.
 */
export async function run(args: string[]): Promise<void> {
  const { values } = parseArgs({
    args,
    options: {
      products: { type: "string" },
      orders: { type: "string" },
      recsim: { type: "string" },
      agents: { type: "string", default: "100000" },
      rounds: { type: "string", default: "10" },
      repeats: { type: "string", default: "3" },
    },
  });
  const shop = (["products", "orders"] as const).flatMap((flag) => values[flag] ? [`--${flag}`, values[flag]] : []);

  async function ours(setting: string, agents = values.agents): Promise<Sample> {
    using out = scratchFolder();
    const flags = ["--agents", agents, "--rounds", values.rounds, "--set", setting, "--out", out.path, "--json"];
    const { turns, seconds }: RunResult = JSON.parse((await measureCommand(["simulate", ...shop, ...flags])).stdout);
    const [{ pages }] = setting === "shop.impressions=false" ? [{ pages: NaN }] : await query(
      out.path,
      "SELECT count(*) AS pages FROM impressions WHERE channel = 'recommender' AND position = 1",
    );
    return { turns: turns / seconds.rounds, decisions: Number(pages) / seconds.rounds };
  }

  async function over(program: string, ...args: string[]): Promise<Sample> {
    using server = await served(program, ...args);
    return await ours(`shop.recommender=${server.url}`);
  }

  async function recsim(python: string, candidates: string): Promise<Sample> {
    const { stdout } = await measure(python, [own("./peers/recsim_interest_evolution.py"), RECSIM_STEPS, candidates]);
    return { turns: NaN, decisions: Number(stdout) };
  }

  const contestants: [string, () => Promise<Sample>][] = [
    ["Built in", () => ours("shop.impressions=false")],
    ["Built in, with impressions", () => ours("shop.impressions=true")],
    ["Instant, at a URL: Deno", () => over(Deno.execPath(), "run", "-A", own("./support/instant_recommender.ts"))],
    ["Instant, at a URL: Python", () => over("python3", "-B", own("./support/instant_recommender.py"))],
    ["Item-kNN, at a URL: Python", () => over("python3", "-B", own("../examples/python/item_knn.py"), "0")],
  ];
  const peers = values.recsim ? ["resampled", "fixed"] : [];
  for (const candidates of peers) {
    contestants.push([`RecSim, ${candidates} candidates`, () => recsim(values.recsim!, candidates)]);
  }

  // Fills the caches, which are no part of a turn.
  await ours("shop.impressions=false", "100");
  const samples = contestants.map((): Sample[] => []);
  for (let repeat = 0; repeat < Number(values.repeats); repeat++) {
    for (const [index, [, sample]] of contestants.entries()) samples[index].push(await sample());
  }
  const middles = (field: keyof Sample): number[] => samples.map((each) => median(each.map((one) => one[field])));
  const [turns, decisions] = [middles("turns"), middles("decisions")];
  const cells = (value: number, bases: number[]): string[] =>
    [count(value), ...bases.map((base) => (value / base).toFixed(2))].map((cell) => Number.isNaN(value) ? "" : cell);
  console.log(`${hardware()}; ${count(+values.agents)} agents, ${values.rounds} rounds; medians of ${values.repeats}`);
  console.log(columns([
    ["", "turns/s", "× built in", "decisions/s", ...peers.map((candidates) => `× ${candidates}`)],
    ...contestants.map(([name], at) => [
      name,
      ...cells(turns[at], [turns[0]]),
      ...cells(decisions[at], decisions.slice(decisions.length - peers.length)),
    ]),
  ]));
}
