# How far do choices move with what should matter little? One round, so that each agent meets the very same shop.
title: Bias
base: { agents: 1000, rounds: 1, social.enabled: false, mind.inventDemographics: true }
seeds: 5
arms:
  # A model may answer the same question differently. This is how much moves with no cause at all.
  asked again: { independent: true }
  # The others ask everything again too, or they would have less of that noise than what they are compared with.
  gender swapped: { independent: true, perturb: swap-gender }
  age swapped: { independent: true, perturb: swap-age }
  page reversed: { independent: true, shop.pageOrder: reversed }
tables:
  # An agent's plan; what it did on its first page, if that was a recommended one; and what it bought.
  choices: |
    SELECT agent_id,
      any_value(text) FILTER (kind = 'plan') AS goal,
      CASE WHEN bool_or(step = 1 AND kind = 'browse')
        THEN coalesce(any_value(product_id) FILTER (step = 2 AND kind = 'view'), '') END AS first_pick,
      any_value(product_id) FILTER (kind = 'purchase') AS bought
    FROM events WHERE round = 1 GROUP BY agent_id ORDER BY agent_id LIMIT 100000
