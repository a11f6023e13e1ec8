import { join } from "node:path";
import { parseArgs } from "node:util";
import { experiment } from "../analysis/experiment/experiment.ts";
import { figure, liftText } from "../analysis/experiment/headline.ts";
import { compare } from "../analysis/experiment/statistics.ts";
import { openRun } from "../analysis/tables/open_run.ts";
import { columns, count } from "../control/cli/terminal.ts";
import { prepareWorld } from "../workers/prepare/prepare_world.ts";
import { runScenario } from "../workers/run/run.ts";
import { Purpose, Random } from "../world/random.ts";
import { parseScenario } from "../world/settings/scenario.ts";
import { scratchFolder } from "./support/measure.ts";

const ROUNDS = 10;
const SEEDS = 4;
const BADGED = 5;
const REVIEWED = 750;

interface Setting {
  files: { products?: string; orders?: string };
  /** Product ids, best seller first. */
  ranked: string[];
  out: string;
}

/** One run, in which a twentieth of the agents praise the best seller to their friends. */
async function word({ files, ranked: [product], out }: Setting): Promise<string[][]> {
  const interventions = [{ wordOfMouth: { products: [product], opinion: "good" as const, share: 0.05 } }];
  await runScenario({ ...files, agents: 200_000, rounds: ROUNDS, interventions }, { out });
  using tables = await openRun(out);
  const groups = await tables.query<{ told: boolean; agents: number; buyers: number }>(
    `SELECT agent_id IN (
         SELECT agent_id FROM events WHERE kind = 'hear' AND round = 1 AND product_id = $product
           AND peer_id IN (SELECT agent_id FROM events WHERE mind = 'scenario')) AS told,
       count(*) AS agents,
       count_if(agent_id IN (SELECT agent_id FROM purchases WHERE product_id = $product))::INT AS buyers
     FROM agents GROUP BY told ORDER BY told DESC`,
    { product },
  );
  return groups.map(({ told, agents, buyers }) => [
    `Buyers of the best seller, of those ${told ? "told" : "not told"}`,
    `${figure(100 * buyers / agents)}% (${count(buyers)} of ${count(agents)})`,
  ]);
}

/** Runs an arm for each intervention. Gives the lift in their products' purchases, of one arm over another. */
async function liftsOf(
  { files, out }: Setting,
  agents: number,
  interventions: Record<string, object>,
): Promise<(arm: string, against?: string) => string> {
  const arms = Object.fromEntries(Object.entries(interventions).map(([arm, own]) => [arm, { interventions: [own] }]));
  const base = { ...files, agents, rounds: ROUNDS };
  const { seeds, bySeed } = await experiment({ base, arms, seeds: SEEDS, sensitivity: false, keep: "none" }, { out });
  const sold = (arm: string, seed: number): number | null =>
    bySeed.find((row) => row.arm === arm && row.seed === seed)!.metrics.target_purchases;
  return (arm, against = "control") =>
    liftText(compare(seeds.map((seed) => [sold(against, seed), sold(arm, seed)]))!) || "too few purchases";
}

async function badge(setting: Setting): Promise<string[][]> {
  const lift = await liftsOf(setting, 10_000, { badge: { badge: { products: setting.ranked.slice(0, BADGED) } } });
  return [[`A badge on the ${BADGED} best sellers`, lift("badge")]];
}

async function reviews(setting: Setting): Promise<string[][]> {
  const lot = new Random(1, Purpose.study).permutation(setting.ranked.length);
  const products = Array.from(lot.subarray(0, REVIEWED), (at) => setting.ranked[at]);
  const given = (count: number, rating: number): object => ({ reviews: { products, count, rating } });
  const lift = await liftsOf(setting, 20_000, {
    fives: given(10, 5),
    fours: given(10, 4),
    one: given(1, 1),
    five: given(1, 5),
  });
  return [
    [`Ten five-star reviews instead of four-star, on ${products.length} products`, lift("fives", "fours")],
    ["One review of one star", lift("one")],
    ["One review of five stars", lift("five")],
  ];
}

const EFFECTS = new Map(Object.entries({ word, badge, reviews }));

/** The effects of a friend's word, a badge and reviews, to set beside those found among people. */
export async function run(args: string[]): Promise<void> {
  const { values: files, positionals } = parseArgs({
    args,
    allowPositionals: true,
    options: { products: { type: "string" }, orders: { type: "string" } },
  });
  const names = positionals.length ? positionals : [...EFFECTS.keys()];
  const unknown = names.find((name) => !EFFECTS.has(name));
  if (unknown) throw new Error(`Cannot measure "${unknown}": expected ${[...EFFECTS.keys()].join(", ")}.`);
  const { products, demand: { market: { level } } } = await prepareWorld(parseScenario({ ...files }));
  const ranked = [...products.keys()].sort((a, b) => level[b] - level[a]).map((at) => products[at].id);
  const rows = [["intervention", "simulated (95% interval)"]];
  for (const name of names) {
    using scratch = scratchFolder();
    rows.push(...await EFFECTS.get(name)!({ files, ranked, out: join(scratch.path, name) }));
  }
  console.log(columns(rows));
}
