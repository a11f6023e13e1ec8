import type { RunTables } from "./open_run.ts";

export const FEED_KINDS = ["chat", "post", "review", "stream"] as const;

/** Something that an agent said. */
export interface Remark {
  round: number;
  kind: typeof FEED_KINDS[number];
  agent_id: number;
  name: string;
  peer_id: number | null;
  peer: string | null;
  title: string | null;
  stars: number | null;
  text: string | null;
  mind: string;
}

const REMARKS_PER_KIND = 15;
const ROUNDS_BACK = 10;

/** The latest remarks of each kind, newest first. Within a round they are a fixed sample. */
export function feedOf(tables: RunTables): Promise<Remark[]> {
  const latest = FEED_KINDS.map((kind) =>
    `(SELECT *, hash(round, agent_id, step) AS lot FROM events WHERE kind = '${kind}' AND round > $since
      ORDER BY round DESC, lot LIMIT ${REMARKS_PER_KIND})`
  );
  return tables.query<Remark>(
    `SELECT round, kind, said.agent_id, speaker.name, peer_id, listener.name AS peer, title, stars, text, mind
     FROM (${latest.join(" UNION ALL ")}) said JOIN agents speaker USING (agent_id)
     LEFT JOIN agents listener ON listener.agent_id = peer_id LEFT JOIN products USING (product_id)
     ORDER BY round DESC, row_number() OVER (PARTITION BY kind ORDER BY round DESC, lot), kind DESC`,
    { since: tables.run.manifest.round - ROUNDS_BACK },
  );
}
