import type { RunTables } from "./open_run.ts";

/** The headline results of a run. */
export interface Overview {
  funnel: { visits: number; pages: number; views: number; purchases: number; reviews: number };
  bestSellers: {
    product_id: string;
    title: string;
    category: string | null;
    /** Order lines. */
    purchases: number;
    units: number;
    revenue: number | null;
  }[];
  concentration: { k: number; share: number | null }[];
  /** Pairs of different categories. */
  pairs: { category_a: string; category_b: string; pmi: number }[];
  channels: { channel: string; purchases: number }[];
  minds: { mind: string; decisions: number }[];
}

/** The PMI of a rare pair is mostly luck, so a pair needs this much weight, about as many buyers, to be listed. */
const LEAST_PAIR_WEIGHT = 10;

export async function overviewOf(tables: RunTables): Promise<Overview> {
  return {
    funnel: (await tables.query<Overview["funnel"]>("FROM funnel"))[0],
    bestSellers: await tables.query("FROM best_sellers LIMIT 10"),
    concentration: await tables.query("FROM concentration WHERE k IN (1, 5, 10, 100)"),
    pairs: await tables.query(
      `SELECT category_a, category_b, pmi FROM pmi WHERE category_a < category_b AND weight >= ${LEAST_PAIR_WEIGHT}
       ORDER BY pmi DESC, 1, 2 LIMIT 5`,
    ),
    channels: await tables.query("SELECT channel, count(*) AS purchases FROM purchases GROUP BY 1 ORDER BY 2 DESC, 1"),
    minds: await tables.query(
      "SELECT mind, count(*) AS decisions FROM events WHERE kind <> 'hear' GROUP BY 1 ORDER BY 2 DESC, 1",
    ),
  };
}
