# What some agents did and wrote, for a judge to rate blind beside agents that act by lot.
title: Believability
base: { agents: 20, rounds: 5 }
seeds: 4
arms:
  random agents: { mind.kind: local, mind.module: random_mind.ts }
tables:
  deeds: |
    SELECT agent_id, name, gender, age, occupation, traits, interests, round, kind, title, channel, stars, text
    FROM events JOIN (FROM agents ORDER BY hash(agent_id) LIMIT 8) USING (agent_id) LEFT JOIN products USING (product_id)
    WHERE kind NOT IN ('reflect', 'skip') ORDER BY agent_id, round, step
