# Which recommender sells the most, and the widest range? The control keeps the personalised one.
# The local mind comes with a list, so a recommender reaches only what it buys besides.
title: Swapping the recommender
base: { agents: 2000, rounds: 10 }
seeds: 10
arms:
  popular:
    interventions: [{ round: 3, recommender: popular }]
  co-purchase:
    interventions: [{ round: 3, recommender: co-purchase }]
  own:
    interventions: [{ round: 3, recommender: ../own_recommender.ts }]
metrics:
  products_sold: SELECT count(DISTINCT product_id) FROM purchases
