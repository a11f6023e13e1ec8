# Does a society pile onto a few products, and why? It is run at each size of society.
title: Herding
base: { agents: 10000, rounds: 10 }
seeds: 10
arms:
  no social contact: { social.enabled: false }
  no streams: { social.streams: false }
  random recommender: { shop.recommender: random }
  random choice: { mind.choice: random }
  counts:
    interventions: &counts [{ round: 1, show: { counts: true } }]
  ranked:
    interventions: &ranked [{ round: 1, show: { counts: true, ranked: true } }]
  no history: { perturb: no-history }
  counts, no history: { perturb: no-history, interventions: *counts }
  ranked, no history: { perturb: no-history, interventions: *ranked }
  ranked, no history, weak taste: { perturb: no-history, interventions: *ranked, assumptions.taste: 0 }
metrics:
  top_1: SELECT share FROM concentration WHERE k = 1
tables:
  winners: SELECT product_id FROM best_sellers LIMIT 10
  # Few purchases look concentrated by chance. So they are dealt into samples of n, and the samples' shares averaged.
  at_equal_purchases: |
    WITH dealt AS (
      SELECT product_id, row_number() OVER (ORDER BY hash(round, agent_id, product_id)) - 1 AS place FROM purchases
    ), sales AS (
      SELECT n, k, place // n AS sample, count(*) AS units
      FROM dealt, (VALUES (10, 1), (100, 10), (1000, 10)) sizes(n, k) GROUP BY n, k, sample, product_id
    ), samples AS (
      SELECT n, k, list_sum(list(units ORDER BY units DESC)[:k]) AS top
      FROM sales GROUP BY n, k, sample HAVING sum(units) = n
    )
    SELECT n, k, sum(top) / (n * count(*)) AS share FROM samples GROUP BY n, k ORDER BY n
