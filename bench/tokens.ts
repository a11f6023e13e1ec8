import { join } from "node:path";
import { parseArgs } from "node:util";
import { estimate } from "../control/api/estimate.ts";
import { query } from "../control/api/simulate.ts";
import { columns, count, percent } from "../control/cli/terminal.ts";
import { type ModelServer, type ModelServerOptions, startModelServer } from "../tests/support/model_server.ts";
import { type Draft, mergeSettings } from "../world/import/load_scenario.ts";
import { runScenario } from "../workers/run/run.ts";
import { scratchFolder } from "./support/measure.ts";

/** What the test server plans. All else that it answers is drawn evenly from what is offered. */
const PLANS: Record<string, ModelServerOptions["answer"]> = {
  even: undefined,
  shop: (_, usual) => usual.goal && { goal: "shop", query: "" },
  post: (_, usual) => usual.goal && { goal: "post" },
};

const ESTIMATED: Record<string, Draft> = {
  "100 agents, 10 rounds": { agents: 100, rounds: 10 },
  "300 agents, 3 rounds, no social contact, no pictures": {
    agents: 300,
    rounds: 3,
    "social.enabled": false,
    "mind.images": false,
  },
  "30 agents, 20 rounds, fast memory off": { agents: 30, rounds: 20, "memory.fast": "off" },
  "60 agents, 8 rounds, a campaign that reaches all": {
    agents: 60,
    rounds: 8,
    interventions: [{ round: 2, campaign: { categories: ["Grocery"], streamers: 2, reach: 1, discount: 0.2 } }],
  },
};

/**
 * Calls and text tokens a turn in each mode of fast memory, or with `--estimates` how well `--estimate` holds. The
 * answers come from the test server, which is no language model; tokens are counted with OpenAI's o200k_base.
 * Flags: --seeds 5, --agents 100, --rounds 10, --plans even|shop|post, --modes off,paper,extended, --products, --orders.
 */
export async function run(args: string[]): Promise<void> {
  const text = (initial?: string) => ({ type: "string", default: initial }) as const;
  const { values: { estimates, seeds, agents, rounds, plans, modes, products, orders } } = parseArgs({
    args,
    options: {
      estimates: { type: "boolean" },
      seeds: text("5"),
      agents: text("100"),
      rounds: text("10"),
      plans: text("even"),
      modes: text("off,paper,extended"),
      products: text(),
      orders: text(),
    },
  });
  if (!Object.hasOwn(PLANS, plans!)) throw new Error(`Unknown --plans "${plans}": expected ${Object.keys(PLANS)}.`);
  await using server = await startModelServer({ record: false, sentences: 200, answer: PLANS[plans!] });
  const base = {
    products,
    orders,
    mind: { kind: "llm" },
    model: { baseUrl: server.baseUrl },
    budget: { tokens: 1e10 },
  };
  const society = { ...base, agents: Number(agents), rounds: Number(rounds) };
  const rows = estimates
    ? await compareEstimates(base, Number(seeds))
    : await compareModes(server, society, modes!.split(","), Number(seeds));
  console.log(`Answered by the test server, which is no language model.\n${columns(rows)}`);
}

async function play(scenario: Draft) {
  using scratch = scratchFolder();
  const summary = await runScenario(scenario, { out: join(scratch.path, "run") });
  if (summary.status !== "done") throw new Error(summary.reason);
  const [{ rests }] = await query<{ rests: number }>(
    summary.folder,
    "SELECT count(*) AS rests FROM events WHERE kind = 'plan' AND text = 'rest'",
  );
  const fifths = await query<{ tokens: number }>(
    summary.folder,
    `SELECT sum(input_tokens + output_tokens) / count(DISTINCT round) / ${summary.agents} AS tokens
     FROM model_calls GROUP BY (round - 1) * 5 // ${summary.rounds} ORDER BY min(round)`,
  );
  return { ...summary, rests, fifths: fifths.map(({ tokens }) => tokens) };
}

async function compareModes(server: ModelServer, society: Draft, modes: string[], seeds: number): Promise<string[][]> {
  const rows = [[
    "Fast memory",
    "Active turns",
    "Calls a turn",
    "Text tokens a turn",
    "Saved",
    "Saved, by seed",
    "By fifth of the last run",
  ]];
  let baseline: number[] | undefined;
  const sum = (values: number[]): number => values.reduce((total, value) => total + value, 0);
  for (const fast of modes) {
    const total = { turns: 0, rests: 0, calls: 0 };
    const tokens: number[] = [];
    let fifths: number[] = [];
    for (let seed = 1; seed <= seeds; seed++) {
      const before = server.stats.textTokens;
      const played = await play(mergeSettings(society, { seed, "memory.fast": fast, "mind.images": false }));
      const { turns, rests, model: { calls } } = played;
      fifths = played.fifths;
      tokens.push(server.stats.textTokens - before);
      total.turns += turns;
      total.rests += rests;
      total.calls += calls;
    }
    baseline ??= tokens;
    rows.push([
      fast,
      percent(1 - total.rests / total.turns),
      (total.calls / total.turns).toFixed(2),
      count(sum(tokens) / total.turns),
      percent(1 - sum(tokens) / sum(baseline)),
      tokens.map((used, at) => percent(1 - used / baseline![at])).join(" "),
      fifths.map(count).join(" "),
    ]);
  }
  return rows;
}

async function compareEstimates(base: Draft, seeds: number): Promise<string[][]> {
  const rows = [["Scenario", "Seed", "Low", "Real", "High", "Pilot", "Holds"]];
  for (const [name, settings] of Object.entries(ESTIMATED)) {
    for (let seed = 1; seed <= seeds; seed++) {
      const scenario = mergeSettings({ ...base, seed }, settings);
      const { tokens: { low, high }, pilot } = await estimate(scenario);
      const real = (await play(scenario)).model.tokens;
      rows.push([
        name,
        ...[seed, low, real, high, pilot.tokens].map(count),
        low <= real && real <= high ? "yes" : "no",
      ]);
    }
  }
  return rows;
}
