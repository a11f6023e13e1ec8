import { InputError } from "../../world/errors.ts";
import { openRun, quoteText, type RunTables } from "../tables/open_run.ts";
import type { Amounts, Figures, Focus, Measurement, Questions } from "./job.ts";
import type { Metric } from "./result.ts";

const MAX_TABLE_ROWS = 200_000;

/** The columns that say, in an exported table, which run a row is from. */
export const RUN_COLUMNS = ["arm", "seed", "assumption", "assumed_value"];

/** Each is a column of `METRICS_SQL`, and is over all rounds. */
export const METRICS: Metric[] = [
  { name: "purchases", unit: "count", description: "Purchases in the whole shop" },
  { name: "revenue", unit: "money", description: "What shoppers paid" },
  { name: "profit", unit: "money", description: "Price paid less cost, where both are known, less streamers' fees" },
  { name: "target_purchases", unit: "count", description: "Purchases of the products that the arm acts on" },
  { name: "target_revenue", unit: "money", description: "What shoppers paid for those products" },
  { name: "other_purchases", unit: "count", description: "Purchases of all other products: a fall is sales taken" },
  { name: "campaign_purchases", unit: "count", description: "Target purchases that a booked streamer led to" },
  { name: "conversion", unit: "share", description: "Visits to the shop whose round ends with a purchase" },
  { name: "concentration", unit: "share", description: "The ten best sellers' share of purchases" },
];

const share = (name: string, description: string): Metric => ({ name, unit: "share", description });

/** For runs with impressions. A user's own metric of the same name takes its place. */
export function recommenderMetrics(pageSize: number): Metric[] {
  return [
    share("click_rate", "Recommended products that were opened"),
    ...Array.from(
      { length: pageSize },
      (_, at) => share(`click_rate_${at + 1}`, `Those in place ${at + 1} that were opened`),
    ),
    share("click_conversion", "Opened recommendations that were bought"),
    share("coverage", "The share of the catalogue that was recommended to anyone"),
    share("page_diversity", "The chance that two products of a recommended page differ in category"),
    share("shopper_diversity", "The same, for two of all the products recommended to one shopper"),
    share("sales_gini", "The Gini of purchases over the catalogue"),
    share("return_visits", "Visitors who come again in a later round"),
  ];
}

const RECOMMENDER_SQL = `SELECT click_rate, click_conversion, coverage, page_diversity, shopper_diversity,
  round(gini, 9) AS sales_gini, returned / nullif(visitors, 0) AS return_visits
FROM recommendations, sales_gini, return_visits`;

const METRICS_SQL = `WITH plans AS (
  SELECT round, agent_id, text AS goal, mind FROM events WHERE kind = 'plan' AND text IN ('shop', 'stream')
), sales AS (
  SELECT purchases.*, cost, product_id IN (FROM targets) AS target FROM purchases JOIN products USING (product_id)
)
SELECT count(*) AS purchases,
  round(coalesce(sum(amount), 0), 2) AS revenue,
  CASE WHEN EXISTS (FROM products WHERE price - cost IS NOT NULL)
    THEN round(coalesce(sum(amount - quantity * cost), 0) - (SELECT sum(fees) FROM rounds), 2) END AS profit,
  count(*) FILTER (target) AS target_purchases,
  round(coalesce(sum(amount) FILTER (target), 0), 2) AS target_revenue,
  count(*) FILTER (NOT target) AS other_purchases,
  count(*) FILTER (target AND channel = 'stream' AND source_id IN (SELECT agent_id FROM plans WHERE mind = 'scenario'))
    AS campaign_purchases,
  (SELECT count(*) FROM plans SEMI JOIN sales USING (round, agent_id) WHERE goal = 'shop')
    / (SELECT nullif(count(*), 0) FROM plans WHERE goal = 'shop') AS conversion,
  (SELECT sum(units) FROM (SELECT count(*) AS units FROM sales GROUP BY product_id ORDER BY 1 DESC LIMIT 10))
    / nullif(count(*), 0) AS concentration
FROM sales`;

const BY_ROUND_SQL = `SELECT any_value(rounds.purchases) AS purchases, count(product_id) AS target_purchases
FROM rounds LEFT JOIN (FROM purchases SEMI JOIN targets USING (product_id)) USING (round)
WHERE round > 0 GROUP BY round ORDER BY round`;

/** The sales in each group. Sums are of whole cents, so that the order in which threads add them cannot matter. */
function amountsSql(group: string): string {
  return `SELECT ${group}, count(*) AS purchases, count(*) FILTER (product_id IN (FROM targets)) AS targets,
  coalesce(sum(round(100 * amount)), 0) / 100 AS revenue,
  coalesce(sum(round(100 * (amount - quantity * cost))), 0) / 100 AS profit
FROM purchases JOIN products USING (product_id) JOIN agents USING (agent_id) GROUP BY 1 ORDER BY 1`;
}

/** Asks an arm's run the experiment's questions. The user's SQL can read the run's tables and nothing else. */
export async function measure(folder: string, questions: Questions, arm: string): Promise<Measurement> {
  using run = await openRun(folder, { sandboxed: true });
  const { targets, focuses } = questions;
  const byArm: Measurement["byArm"] = focuses && [];
  for (const focus of focuses?.filter((focus) => focus.arm === arm || focus.control === arm) ?? []) {
    const figures = await figuresFor(run, focus.targets.length ? focus.targets : targets);
    byArm!.push([focus.arm, { ...figures, ...await breakDown(run, focus) }]);
  }
  const { metrics, byRound } = await figuresFor(run, targets);
  if (run.run.scenario.shop.impressions) {
    Object.assign(metrics, ...await run.query(RECOMMENDER_SQL));
    for (const { position, click_rate } of await run.query("FROM positions WHERE channel = 'recommender'")) {
      metrics[`click_rate_${position}`] = click_rate as number;
    }
  }
  for (const [name, sql] of Object.entries(questions.metrics)) {
    metrics[name] = await named(`metric "${name}"`, numberFrom(run, sql));
  }
  const tables: Measurement["tables"] = {};
  for (const [name, sql] of Object.entries(questions.tables)) {
    const { columns, rows, cut } = await named(`table "${name}"`, run.table(sql, undefined, MAX_TABLE_ROWS));
    if (cut) throw new InputError(`The table "${name}" is too long: expected at most ${MAX_TABLE_ROWS} rows a run.`);
    const taken = columns.find((column) => RUN_COLUMNS.includes(column));
    if (taken) throw new InputError(`The table "${name}" cannot have a column "${taken}": its file adds one.`);
    tables[name] = rows;
  }
  return { metrics, byRound, byArm, tables, digest: run.run.manifest.digest };
}

/** Leaves these products in the table `targets`. */
async function figuresFor(run: RunTables, targets: string[]): Promise<Figures> {
  await run.connection.run(`CREATE OR REPLACE TABLE targets AS ${idsSql(targets)}`);
  const [metrics] = await run.query<Measurement["metrics"]>(METRICS_SQL);
  return { metrics, byRound: await run.query(BY_ROUND_SQL) };
}

function idsSql(ids: string[]): string {
  return `SELECT unnest([${ids.map(quoteText).join(", ")}]::VARCHAR[]) AS product_id`;
}

/** It needs the table `targets`. */
async function breakDown(run: RunTables, focus: Focus): Promise<Pick<Figures, "bySource" | "bySegment">> {
  const bySegment = await run.query<Amounts & { segment: string }>(amountsSql("segment"));
  if (focus.targets.length === 0) return { bySegment };
  const rows = await run.query<Amounts & { source: string }>(amountsSql(`CASE
    WHEN round > ${focus.lastRound ?? "NULL"} THEN 'after'
    WHEN product_id IN (FROM targets) THEN 'own'
    WHEN product_id IN (${idsSql(focus.substitutes)}) THEN 'substitutes'
    WHEN product_id IN (${idsSql(focus.complements)}) THEN 'complements'
    ELSE 'others' END AS source`));
  return { bySegment, bySource: Object.fromEntries(rows.map(({ source, ...amounts }) => [source, amounts])) };
}

async function numberFrom(run: RunTables, sql: string): Promise<number | null> {
  const { columns, rows, cut } = await run.table(sql, undefined, 1);
  const value = rows[0]?.[columns[0]] ?? null;
  if (cut || columns.length !== 1 || !(value === null || typeof value === "number")) {
    const got = cut ? "several rows" : columns.length !== 1 ? "several columns" : JSON.stringify(value);
    throw new InputError(`It gives ${got}: expected one number.`);
  }
  // Threads add in any order, and the last bits of a sum must not pass for an effect.
  return Number.isFinite(value) ? Number(value!.toPrecision(12)) : null;
}

function named<T>(subject: string, answer: Promise<T>): Promise<T> {
  return answer.catch((error) => {
    throw error instanceof InputError ? new InputError(`In the ${subject}: ${error.message}`) : error;
  });
}
