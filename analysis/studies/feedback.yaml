# A recommender that learns from its own clicks, beside the same one frozen at the start.
title: Feedback
base: { agents: 5000, rounds: 20, shop.recommender: frozen, shop.impressions: true }
seeds: 5
arms:
  learning: { shop.recommender: learning }
tables:
  shown: FROM recommendations_by_round
