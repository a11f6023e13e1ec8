import { targetOf } from "../../world/settings/intervention.ts";
import type { Scenario } from "../../world/settings/scenario.ts";
import { type RunSpending, spendingOf } from "../../workers/run/run_spending.ts";
import { type RunState, summarise } from "../../workers/run/summary.ts";
import { feedOf, type Remark } from "./feed.ts";
import { quoteText, type RunTables } from "./open_run.ts";
import { type Overview, overviewOf } from "./overview.ts";
import { thumbnail } from "./thumbnail.ts";
import { withoutKeys } from "./without_keys.ts";

/** All that the page and the report show of a run, but for its network. */
export interface Dashboard extends Overview {
  state: RunState;
  scenario: Scenario;
  /** On the model, also in a round that was not finished. */
  spent: RunSpending;
  /** Small pictures of the best sellers as data URLs, by product id. */
  pictures: Record<string, string>;
  /** The titles of the products that interventions name, by id. */
  titles: Record<string, string>;
  /** `concentration` at values of k that are evenly spaced on a log scale. */
  curve: { k: number; share: number }[];
  products: number;
  /** Those that an offer can be for. */
  segments: string[];
  /** `pmi` among the most bought categories. */
  pmi: { category_a: string; category_b: string; pmi: number | null; weight: number }[];
  byRound: { round: number; purchases: number; revenue: number | null; messages: number }[];
  feed: Remark[];
}

const CATEGORIES_SHOWN = 12;

/** @param mayRead Whether a picture's file may be read. A picture at a URL is never fetched. */
export async function dashboardOf(tables: RunTables, mayRead: (path: string) => boolean): Promise<Dashboard> {
  const overview = await overviewOf(tables);
  const images = await tables.query<{ product_id: string; image: string }>(
    "SELECT product_id, image FROM products SEMI JOIN (FROM best_sellers LIMIT 10) USING (product_id) WHERE image <> ''",
  );
  const pictures = await Promise.all(
    images.map(async ({ product_id, image }) => [product_id, mayRead(image) ? await thumbnail(image) : undefined]),
  );
  const [{ products }] = await tables.query<{ products: number }>("SELECT count(*) AS products FROM products");
  return {
    ...overview,
    state: summarise(tables.run),
    scenario: withoutKeys(tables.run.scenario),
    spent: spendingOf(tables.run.folder),
    pictures: Object.fromEntries(pictures),
    titles: await titlesOf(tables),
    curve: await tables.query(
      `SELECT max(k) AS k, max(share) AS share FROM concentration WHERE share IS NOT NULL
       GROUP BY floor(20 * ln(k)) ORDER BY 1`,
    ),
    products,
    segments: await segmentsOf(tables),
    pmi: await tables.query(
      `WITH cells AS MATERIALIZED (FROM pmi),
         shown AS (SELECT category_a FROM cells GROUP BY 1 ORDER BY sum(weight) DESC, 1 LIMIT ${CATEGORIES_SHOWN})
       FROM cells WHERE category_a IN (FROM shown) AND category_b IN (FROM shown) ORDER BY 1, 2`,
    ),
    byRound: await tables.query("SELECT round, purchases, revenue, messages FROM rounds WHERE round > 0 ORDER BY 1"),
    feed: await feedOf(tables),
  };
}

/** The titles of the products that a run's interventions name, by id. */
export async function titlesOf(tables: RunTables): Promise<Record<string, string>> {
  const named = tables.run.scenario.interventions.flatMap((intervention) => targetOf(intervention)?.products ?? []);
  const rows = await tables.query<{ product_id: string; title: string }>(
    `SELECT product_id, title FROM products WHERE product_id IN (${["NULL", ...named.map(quoteText)]})`,
  );
  return Object.fromEntries(rows.map(({ product_id, title }) => [product_id, title]));
}

/** The agents of a run that began in format 1 have none. */
async function segmentsOf(tables: RunTables): Promise<string[]> {
  if (!(await tables.table("FROM agents LIMIT 0")).columns.includes("segment")) return [];
  const rows = await tables.query<{ segment: string }>(
    "SELECT DISTINCT segment FROM agents WHERE segment <> '' ORDER BY 1",
  );
  return rows.map(({ segment }) => segment);
}
