# One product under no, negative, positive, and positive plus live-stream influence. `--product` replaces BEST_SELLER.
title: Social influence
base: { agents: 2000, rounds: 10 }
seeds: 10
arms:
  negative:
    interventions:
      - { round: 2, reviews: { products: [BEST_SELLER], rating: 1, count: 10 } }
      - { round: 2, wordOfMouth: { products: [BEST_SELLER], opinion: bad, share: 0.05 } }
  positive:
    interventions:
      - &reviews { round: 2, reviews: { products: [BEST_SELLER], rating: 5, count: 10 } }
      - &word { round: 2, wordOfMouth: { products: [BEST_SELLER], opinion: good, share: 0.05 } }
  positive and live stream:
    interventions:
      - *reviews
      - *word
      - { round: 2, until: 4, campaign: { products: [BEST_SELLER] } }
