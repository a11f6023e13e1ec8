# How the shape of the network spreads a new habit (Centola 2010). The control is a ring.
# A new habit is one that nobody would take up unasked, hence SLOWEST_SELLER. `--product` replaces it.
title: Topology
base:
  agents: 1000
  rounds: 40
  network.p: 0
  # A stream reaches fans whatever the network is.
  social.streams: false
  # A real friend's word sells to about 1%, and dies out on any network. Here it is made strong enough to spread: it
  # is all that agents talk about, only buyers tell of it, nobody forgets it, and a persuaded listener nearly always buys.
  social.topics: [SLOWEST_SELLER]
  assumptions: { friends: 10, talk: 10, retelling: 0 }
  memory.decay: 1
  interventions:
    - { round: 1, wordOfMouth: { products: [SLOWEST_SELLER], opinion: good, share: 0.02 } }
seeds: 10
sensitivity: false
arms:
  small world: { network.p: 0.1 }
  random: { network.p: 1 }
metrics:
  adopted: |
    SELECT count(DISTINCT agent_id) / (SELECT count(*) FROM agents) FROM purchases
    WHERE source_id IS NOT NULL AND product_id IN (SELECT product_id FROM events WHERE kind = 'post' AND mind = 'scenario')
  # The mean share of the pairs of an agent's friends who are friends themselves.
  clustering: |
    WITH links AS (
      SELECT source, target FROM edges WHERE kind = 'friend' UNION ALL SELECT target, source FROM edges WHERE kind = 'friend'
    )
    SELECT avg(closed) FROM (
      SELECT count(third.source) / count(*) AS closed
      FROM links first JOIN links second ON first.source = second.source AND first.target < second.target
      LEFT JOIN links third ON third.source = first.target AND third.target = second.target
      GROUP BY first.source
    )
tables:
  # Shortest paths from ten agents to everyone else. News that everybody passed on would go one step a round.
  paths: |
    WITH RECURSIVE links AS MATERIALIZED (
      SELECT source, target FROM edges WHERE kind = 'friend' UNION ALL SELECT target, source FROM edges WHERE kind = 'friend'
    ), paths(origin, agent, steps) USING KEY (origin, agent) AS (
      (SELECT agent_id, agent_id, 0 FROM agents ORDER BY hash(agent_id) LIMIT 10)
      UNION ALL
      SELECT origin, target, min(steps) + 1 FROM paths JOIN links ON source = agent
      WHERE NOT EXISTS (FROM recurring.paths known WHERE known.origin = paths.origin AND known.agent = target)
      GROUP BY origin, target
    )
    SELECT round(avg(steps), 9) AS path_length, quantile_disc(steps, 0.5) AS rounds_to_half FROM paths WHERE steps > 0
  # The share of agents that the seeded word has reached by each round.
  spread: |
    WITH seeded AS (
      FROM first_heard SEMI JOIN (
        SELECT agent_id AS origin_id, product_id FROM events WHERE kind = 'post' AND mind = 'scenario'
      ) USING (origin_id, product_id)
    )
    SELECT rounds.round, count(seeded.agent_id) / (SELECT count(*) FROM agents) AS share, max(depth) AS depth
    FROM rounds LEFT JOIN seeded ON seeded.round <= rounds.round WHERE rounds.round > 0 GROUP BY 1 ORDER BY 1
