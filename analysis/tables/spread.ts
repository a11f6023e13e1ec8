import { InputError } from "../../world/errors.ts";
import type { RunTables } from "./open_run.ts";

/** A part of the network that is small enough to draw. */
export interface NetworkSample {
  /** In the whole society. */
  agents: number;
  nodes: { agent_id: number; name: string; superstar: boolean }[];
  friendships: { source: number; target: number }[];
}

/** How one product travelled. */
export interface Spread {
  product: { product_id: string; title: string };
  /** The last round played. */
  round: number;
  /** In the sample: the first time that an agent heard of it from each other agent. */
  heard: { agent_id: number; peer_id: number; round: number }[];
  /** In the sample: each buyer's first purchase. */
  bought: { agent_id: number; round: number }[];
  /** In the whole society: how many first heard of it, and first bought it, in each round. */
  totals: { round: number; heard: number; bought: number }[];
}

const MOST_NODES = 600;
const MOST_HOPS = 40;
const MOST_SUPERSTARS = 8;

/** Agent 0, its friends, theirs and so on, which keeps neighbourhoods whole; and the superstars they follow most. */
export async function sampleNetwork(tables: RunTables): Promise<NetworkSample> {
  const { agents } = tables.run.scenario;
  const size = Math.min(agents, MOST_NODES);
  const ids = new Set([0]);
  for (let hop = 0, frontier = [0]; hop < MOST_HOPS && frontier.length > 0 && ids.size < size; hop++) {
    const reached = await tables.query<{ id: number }>(
      `SELECT DISTINCT unnest([source, target]) AS id FROM edges
       WHERE kind = 'friend' AND (source IN (${frontier}) OR target IN (${frontier})) ORDER BY id`,
    );
    frontier = reached.map(({ id }) => id).filter((id) => !ids.has(id)).slice(0, size - ids.size);
    for (const id of frontier) ids.add(id);
  }
  for (let id = 0; ids.size < size; id++) ids.add(id);
  const followed = await tables.query<{ target: number }>(
    `SELECT target FROM edges WHERE kind = 'fan' AND source IN (${[...ids]})
     GROUP BY target ORDER BY count(*) DESC, target LIMIT ${MOST_SUPERSTARS}`,
  );
  const shown = [...ids, ...followed.map(({ target }) => target)];
  return {
    agents,
    nodes: await tables.query(`SELECT agent_id, name, superstar FROM agents WHERE agent_id IN (${shown}) ORDER BY 1`),
    friendships: await tables.query(
      `SELECT source, target FROM edges WHERE kind = 'friend' AND source IN (${shown}) AND target IN (${shown})
       ORDER BY 1, 2`,
    ),
  };
}

/** @param productId By default the product that has been heard of most, or else the best seller. */
export async function spreadOf(tables: RunTables, { nodes }: NetworkSample, productId?: string): Promise<Spread> {
  const [product] = productId === undefined
    ? await tables.query<Spread["product"]>(
      `SELECT product_id, title FROM products LEFT JOIN (
         SELECT product_id, count(*) FILTER (kind = 'hear') AS heard, count(*) AS touched
         FROM events WHERE kind IN ('hear', 'purchase') GROUP BY 1
       ) USING (product_id) ORDER BY heard DESC, touched DESC, product_id LIMIT 1`,
    )
    : await tables.query<Spread["product"]>("SELECT product_id, title FROM products WHERE product_id = $productId", {
      productId,
    });
  if (!product) throw new InputError(`The shop has no product ${JSON.stringify(productId)}.`);
  const id = { id: product.product_id };
  const sampled = `product_id = $id AND agent_id IN (${nodes.map(({ agent_id }) => agent_id)})`;
  return {
    product,
    round: tables.run.manifest.round,
    heard: await tables.query(
      `SELECT agent_id, peer_id, min(round) AS round FROM events WHERE kind = 'hear' AND ${sampled}
       GROUP BY ALL ORDER BY ALL`,
      id,
    ),
    bought: await tables.query(
      `SELECT agent_id, min(round) AS round FROM purchases WHERE ${sampled} GROUP BY ALL ORDER BY ALL`,
      id,
    ),
    totals: await tables.query(
      `SELECT round, count(*) FILTER (kind = 'hear') AS heard, count(*) FILTER (kind = 'purchase') AS bought FROM (
         SELECT kind, min(round) AS round FROM events
         WHERE kind IN ('hear', 'purchase') AND product_id = $id GROUP BY agent_id, kind
       ) GROUP BY 1 ORDER BY 1`,
      id,
    ),
  };
}
