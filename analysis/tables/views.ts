// Plain SQL over a run's tables, so that the notebook in the browser runs the very same text.
import { IMPRESSION_VIEWS } from "./impression_views.ts";

/**
 * Category PMI over a table with `agent_id` and `product_id`. Each ordered pair of a buyer's n distinct products adds
 * 1/(n − 1) to the cell of their categories, so heavy buyers do not dominate and runs of different lengths compare.
 */
export function pmiSql(purchases: string): string {
  return `WITH baskets AS (
  SELECT agent_id, category, count(DISTINCT product_id) AS products
  FROM ${purchases} JOIN products USING (product_id)
  WHERE category IS NOT NULL GROUP BY ALL
), sized AS (
  SELECT *, sum(products) OVER (PARTITION BY agent_id) AS n FROM baskets QUALIFY n >= 2
), cells AS (
  SELECT a.category AS category_a, b.category AS category_b,
    sum(a.products * (b.products - (a.category = b.category)::INT) / (a.n - 1)) AS weight
  FROM sized a JOIN sized b USING (agent_id) GROUP BY ALL
), margins AS (
  SELECT category, sum(products) AS weight, sum(sum(products)) OVER () AS total FROM sized GROUP BY category
)
SELECT a.category AS category_a, b.category AS category_b,
  round(ln(nullif(cells.weight, 0) * a.total / (a.weight * b.weight)), 12) AS pmi,
  round(coalesce(cells.weight, 0), 6) AS weight
FROM margins a CROSS JOIN margins b
LEFT JOIN cells ON category_a = a.category AND category_b = b.category
ORDER BY 1, 2`;
}

/** The share of all purchases that the k best sellers take, for every k up to the size of the catalogue. */
export function concentrationSql(purchases: string): string {
  return `WITH sales AS (
  SELECT count(bought.product_id) AS lines
  FROM products LEFT JOIN ${purchases} bought USING (product_id) GROUP BY products.product_id
)
SELECT (row_number() OVER ranked)::INT AS k, sum(lines) OVER ranked / nullif(sum(lines) OVER (), 0) AS share
FROM sales WINDOW ranked AS (ORDER BY lines DESC ROWS UNBOUNDED PRECEDING)
ORDER BY k`;
}

/**
 * The first time that each agent heard of each product, and from whom. An agent that spoke of a product before it heard
 * of it is an origin, and so every row leads back, through ever earlier rounds, to one origin.
 */
const FIRST_HEARD = `WITH RECURSIVE heard AS (
  SELECT round, step, agent_id, product_id, peer_id AS source_id, channel, stars
  FROM events WHERE kind = 'hear' AND product_id IS NOT NULL
), spoke AS (
  SELECT agent_id, product_id, min(round) AS spoke_round FROM (
    SELECT agent_id, product_id, round FROM events WHERE kind IN ('chat', 'post')
    UNION ALL SELECT source_id, product_id, round FROM heard WHERE channel = 'stream'
  ) GROUP BY ALL
), news AS MATERIALIZED (
  SELECT heard.* EXCLUDE (step) FROM heard LEFT JOIN spoke USING (agent_id, product_id)
  WHERE spoke_round IS NULL OR round < spoke_round
  QUALIFY row_number() OVER (PARTITION BY agent_id, product_id ORDER BY round, step) = 1
), tree AS (
  SELECT news.*, source_id AS origin_id, 1 AS depth
  FROM news ANTI JOIN news teller ON teller.agent_id = news.source_id AND teller.product_id = news.product_id
  UNION ALL
  SELECT news.*, origin_id, depth + 1
  FROM tree JOIN news ON news.source_id = tree.agent_id AND news.product_id = tree.product_id
)
FROM tree`;

/** By name. A view may use those before it. */
export const VIEWS: Record<string, string> = {
  pmi: pmiSql("purchases"),
  concentration: concentrationSql("purchases"),
  best_sellers: `SELECT product_id, title, category, count(*) AS purchases, round(sum(amount), 2) AS revenue,
  sum(quantity)::BIGINT AS units
FROM purchases JOIN products USING (product_id) GROUP BY ALL ORDER BY purchases DESC, product_id`,
  funnel: `SELECT count(*) FILTER (kind = 'plan' AND text = 'shop') AS visits,
  count(*) FILTER (kind IN ('browse', 'search')) AS pages,
  count(*) FILTER (kind = 'view') AS views,
  count(*) FILTER (kind = 'purchase') AS purchases,
  count(*) FILTER (kind = 'review') AS reviews
FROM events`,
  sales_gini: `SELECT 2 * sum(share) / count(*) - 1 - 1 / count(*) AS gini FROM concentration`,
  return_visits: `SELECT count(*) AS visitors, count(*) FILTER (rounds > 1) AS returned,
  sum(rounds - 1)::BIGINT AS return_visits
FROM (SELECT count(*) AS rounds FROM events WHERE kind = 'plan' AND text = 'shop' GROUP BY agent_id)`,
  first_heard: FIRST_HEARD,
  cascades: `SELECT product_id, origin_id, min(round) AS first_round, max(round) AS last_round,
  count(*) AS size, max(depth) AS depth, count(*) FILTER (last_bought >= round) AS buyers
FROM first_heard
LEFT JOIN (SELECT agent_id, product_id, max(round) AS last_bought FROM purchases GROUP BY ALL) USING (agent_id, product_id)
GROUP BY product_id, origin_id ORDER BY size DESC, product_id, origin_id`,
  reach: `SELECT product_id, round, count(*) AS newly_reached,
  (sum(count(*)) OVER (PARTITION BY product_id ORDER BY round))::BIGINT AS reached,
  reached / (SELECT count(*) FROM agents) AS share
FROM first_heard GROUP BY product_id, round ORDER BY product_id, round`,
};

export function viewsOf({ shop }: { shop: { impressions: boolean } }): Record<string, string> {
  return shop.impressions ? { ...VIEWS, ...IMPRESSION_VIEWS } : VIEWS;
}
