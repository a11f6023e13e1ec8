# Do agents buy the same categories together as real customers do, and what makes them?
title: Co-purchase
base: { agents: 10000, rounds: 15 }
seeds: 5
sensitivity: false
arms:
  no social contact: { social.enabled: false }
  shuffled personas: { perturb: shuffle-personas }
metrics:
  same_category: SELECT sum(weight) FILTER (category_a = category_b) / sum(weight) FROM pmi
tables:
  # Buying its own history again would only echo the orders that an agent was seeded from.
  baskets: |
    SELECT list(product_id ORDER BY round, product_id) AS bought
    FROM purchases JOIN agents USING (agent_id) WHERE NOT list_contains(history, product_id)
    GROUP BY agent_id HAVING count(DISTINCT product_id) > 1 ORDER BY agent_id LIMIT 100000
