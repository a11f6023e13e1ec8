# A discount, a live-stream campaign, or both? The cell with neither is the control.
# p1, p2 and p3 are in the built-in shop. With --products, put your own product ids in their place.
title: Discount × live stream
base: { agents: 2000, rounds: 10 }
seeds: 10
grid:
  discount:
    none:
    20%:
      interventions:
        - { round: 4, until: 8, price: { products: [p1, p2, p3], factor: 0.8 } }
  stream:
    none:
    booked:
      interventions:
        - { round: 4, until: 8, campaign: { products: [p1, p2, p3], streamers: 1, reach: 0.2, fee: 50 } }
