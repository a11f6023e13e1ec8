import { existsSync } from "node:fs";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { describeHybrid } from "../control/cli/describe_hybrid.ts";
import { columns, count, percent } from "../control/cli/terminal.ts";
import type { RunResult } from "../mod.ts";
import { startModelServer } from "../tests/support/model_server.ts";
import { readRun } from "../workers/store/run_folder.ts";
import { answerBy, TASTES } from "./support/hidden_tastes.ts";
import { hardware, measureCommand, scratchFolder } from "./support/measure.ts";

interface Outcome {
  tokens: number;
  purchasesPerTurn: number;
  /** Of all purchases, by category. */
  shares: Map<string, number>;
  /** The share of the ten best sellers, which a false herd would raise. */
  topTen: number;
}

/**
 * Hybrid and local runs beside an all-model run of the same society. The model is a test server with hidden `--tastes`,
 * or the server at `--base-url`. `--seeds` repeats the hybrid run with other panels and societies. `--all-model DIR`
 * keeps the all-model run there, or reuses the one that is there.
 */
export async function run(args: string[]): Promise<void> {
  const { values } = parseArgs({
    args,
    options: {
      tastes: { type: "string", default: "thrifty" },
      "base-url": { type: "string" },
      products: { type: "string" },
      orders: { type: "string" },
      agents: { type: "string", default: "10000" },
      rounds: { type: "string", default: "10" },
      seeds: { type: "string", default: "1" },
      "all-model": { type: "string" },
      set: { type: "string", multiple: true, default: [] },
    },
  });
  const rules = TASTES[values.tastes as keyof typeof TASTES];
  if (!rules) throw new Error(`No tastes "${values.tastes}": expected ${Object.keys(TASTES).join(" or ")}.`);
  await using server = await startModelServer({ answer: answerBy(rules), cheapTokens: true, record: false });
  using scratch = scratchFolder();
  const flags = [
    ...(["products", "orders", "agents", "rounds"] as const).flatMap((flag) =>
      values[flag] ? [`--${flag}`, values[flag]] : []
    ),
    ...["mind.images=false", ...values.set].flatMap((setting) => ["--set", setting]),
    ...["--base-url", values["base-url"] ?? server.baseUrl, "--budget-tokens", 1e12, "--json"],
  ];
  const simulate = async (
    mind: string,
    seed: number,
    out = join(scratch.path, `${mind}-${seed}`),
  ): Promise<RunResult> =>
    JSON.parse((await measureCommand(["simulate", "--mind", mind, "--seed", seed, "--out", out, ...flags])).stdout);

  const folder = values["all-model"] ?? join(scratch.path, "llm");
  if (!existsSync(folder)) await simulate("llm", 1, folder);
  const model = await outcomeOf(folder);
  const rows = [["all-model", ...compare(model, model)]];
  rows.push(["local", ...compare(await outcomeOf((await simulate("local", 1)).folder), model)]);
  const hybrids: RunResult[] = [];
  for (let seed = 1; seed <= Number(values.seeds); seed++) {
    hybrids.push(await simulate("hybrid", seed));
    rows.push([`hybrid, seed ${seed}`, ...compare(await outcomeOf(hybrids.at(-1)!.folder), model)]);
  }
  const source = values["base-url"] ?? `a test server with ${values.tastes} tastes`;
  console.log(`${hardware()}; ${count(Number(values.agents))} agents, ${values.rounds} rounds; ${source}`);
  console.log(columns([["", "tokens", "share", "purchases/turn", "off by", "category distance", "top 10"], ...rows]));
  const [title, predictions] = describeHybrid(hybrids[0].hybrid!);
  console.log(`${title}\n${columns(predictions)}`);
}

async function outcomeOf(folder: string): Promise<Outcome> {
  const { manifest: { model, purchases, round, status }, scenario: { agents } } = readRun(folder);
  if (status !== "done") throw new Error(`The run "${folder}" is ${status}: expected a finished one.`);
  const sql = `SELECT any_value(category) AS category, count(*) AS sold
    FROM purchases JOIN products USING (product_id) GROUP BY product_id ORDER BY sold DESC`;
  const sales: { category: string; sold: number }[] = JSON.parse(
    (await measureCommand(["query", folder, sql, "--json"])).stdout,
  );
  const shareOf = (some: typeof sales): number => some.reduce((sum, { sold }) => sum + sold, 0) / purchases;
  const shares = new Map([...Map.groupBy(sales, ({ category }) => category)].map(([name, of]) => [name, shareOf(of)]));
  return {
    tokens: model.tokens,
    purchasesPerTurn: purchases / agents / round,
    shares,
    topTen: shareOf(sales.slice(0, 10)),
  };
}

/** The distance is the total variation between the two runs' category shares. */
function compare(own: Outcome, model: Outcome): string[] {
  const gaps = [...new Set([...own.shares.keys(), ...model.shares.keys()])]
    .map((category) => Math.abs((own.shares.get(category) ?? 0) - (model.shares.get(category) ?? 0)));
  return [
    count(own.tokens),
    own.tokens ? `1/${(model.tokens / own.tokens).toFixed(1)}` : "",
    own.purchasesPerTurn.toFixed(3),
    percent(own.purchasesPerTurn / model.purchasesPerTurn - 1),
    (gaps.reduce((sum, gap) => sum + gap, 0) / 2).toFixed(3),
    percent(own.topTen),
  ];
}
