// Plain SQL, as in `views.ts`, for runs that have the table `impressions`.

/** The chance that two different rows of a group are of different categories, as a mean over groups. */
function diversitySql(rows: string, group: string): string {
  return `SELECT avg(diversity) FROM (
    SELECT 1 - sum(n * (n - 1)) / nullif(sum(n) * (sum(n) - 1), 0) AS diversity FROM (
      SELECT ${group}, count(*) AS n FROM ${rows} JOIN products USING (product_id)
      WHERE category IS NOT NULL GROUP BY ${group}, category
    ) GROUP BY ${group})`;
}

const RATES = `count(*) AS impressions, count(*) FILTER (viewed) AS clicks, count(*) FILTER (bought) AS purchases,
  avg(viewed::INT) AS click_rate, avg(bought::INT) FILTER (viewed) AS click_conversion`;
const COVERAGE = "count(DISTINCT product_id) / (SELECT count(*) FROM products) AS coverage";
const RECOMMENDED = "(FROM impressions WHERE channel = 'recommender')";

export const IMPRESSION_VIEWS: Record<string, string> = {
  positions: `SELECT channel, position, ${RATES} FROM impressions GROUP BY ALL ORDER BY 1, 2`,
  recommendations: `SELECT ${RATES}, ${COVERAGE},
  round((${diversitySql(RECOMMENDED, "round, agent_id, page")}), 9) AS page_diversity,
  round((${
    diversitySql(`(SELECT DISTINCT agent_id, product_id FROM ${RECOMMENDED})`, "agent_id")
  }), 9) AS shopper_diversity
FROM ${RECOMMENDED}`,
  recommendations_by_round: `WITH shown AS (
  SELECT round, count(*) AS n, row_number() OVER (PARTITION BY round ORDER BY n DESC) AS rank
  FROM ${RECOMMENDED} GROUP BY round, product_id
)
FROM (SELECT round, ${RATES}, ${COVERAGE} FROM ${RECOMMENDED} GROUP BY round)
JOIN (SELECT round, sum(n) FILTER (rank <= 10) / sum(n) AS top_ten_share FROM shown GROUP BY round) USING (round)
ORDER BY round`,
};
