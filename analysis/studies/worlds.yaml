# Parallel worlds that differ only in what their shoppers see of each other's choices (Salganik, Dodds and Watts 2006).
title: Parallel worlds
base:
  rounds: 50
  # Each of these would let a shopper see what others chose, in every world.
  social.enabled: false
  shop.recommender: random
  shop.shows.ratings: false
seeds: 8
sensitivity: false
arms:
  counts:
    interventions: [{ round: 1, show: { counts: true } }]
  ranked:
    interventions: [{ round: 1, show: { counts: true, ranked: true } }]
