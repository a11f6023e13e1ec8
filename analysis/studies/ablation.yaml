# What each of the paper's devices costs in tokens. The study also scores each arm on hidden purchases.
title: Ablation
base: { agents: 20, rounds: 3 }
seeds: 3
arms:
  the paper's fast memory: { memory.fast: paper }
  no fast memory: { memory.fast: "off" }
  no pictures: { mind.images: false }
  no self-consistency: { mind.selfConsistency: false }
metrics:
  # Counts every answer that a run used, also one that another arm had paid for.
  tokens_per_turn: |
    SELECT coalesce(sum(input_tokens + output_tokens), 0) / (SELECT count(*) FROM agents) / (SELECT max(round) FROM rounds)
    FROM model_calls
