// Plain SQL over a run's tables, with no imports, so that the notebook in the browser runs the very same text.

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
  SELECT count(bought.product_id) AS units
  FROM products LEFT JOIN ${purchases} bought USING (product_id) GROUP BY products.product_id
)
SELECT (row_number() OVER ranked)::INT AS k, sum(units) OVER ranked / nullif(sum(units) OVER (), 0) AS share
FROM sales WINDOW ranked AS (ORDER BY units DESC ROWS UNBOUNDED PRECEDING)
ORDER BY k`;
}

/** By name. A view may use those before it. */
export const VIEWS: Record<string, string> = {
  pmi: pmiSql("purchases"),
  concentration: concentrationSql("purchases"),
  best_sellers: `SELECT product_id, title, category, count(*) AS purchases, round(sum(purchases.price), 2) AS revenue
FROM purchases JOIN products USING (product_id) GROUP BY ALL ORDER BY purchases DESC, product_id`,
  funnel: `SELECT count(*) FILTER (kind = 'plan' AND text = 'shop') AS visits,
  count(*) FILTER (kind IN ('browse', 'search')) AS pages,
  count(*) FILTER (kind = 'view') AS views,
  count(*) FILTER (kind = 'purchase') AS purchases,
  count(*) FILTER (kind = 'review') AS reviews
FROM events`,
};
