# How deep should a sale on video games be? Run with: deno task experiment examples/experiments/pricing.yaml
title: A sale on video games
base: { agents: 2000, rounds: 10 }
seeds: 10
arms:
  sale:
    interventions:
      - { round: 4, price: { categories: [Video Games] } }
    grid:
      interventions.0.price.factor: [0.9, 0.7]
metrics:
  game_buyers: SELECT count(DISTINCT agent_id) FROM purchases WHERE product_id IN (FROM targets)
