import { describeMemory } from "../../memory/bank.ts";
import type { Memory } from "../../memory/records.ts";
import { InputError } from "../../world/errors.ts";
import type { EventKind } from "../../world/events.ts";
import type { RunTables } from "./open_run.ts";

/** Who an agent is, what it remembers, and what it did and why. */
export interface AgentStory {
  persona: {
    agent_id: number;
    name: string;
    gender: string | null;
    age: number | null;
    occupation: string | null;
    traits: string[];
    interests: string[];
    budget: number;
    superstar: boolean;
  };
  /** The titles of the last products that it started with. */
  history: string[];
  friends: { agent_id: number; name: string }[];
  fans: number;
  /** As they were last saved. */
  memories: { term: "short" | "long"; round: number; importance: number; text: string }[];
  /** The latest, newest round first. */
  events: {
    round: number;
    kind: EventKind;
    title: string | null;
    peer_id: number | null;
    peer: string | null;
    stars: number | null;
    text: string | null;
    reason: string | null;
    mind: string;
    /** Of a purchase: its units, and what was paid for them all. */
    quantity: number | null;
    amount: number | null;
  }[];
}

const MOST_EVENTS = 500;
const MOST_LISTED = 30;

type MemoryRow =
  & Pick<Memory, "kind" | "round" | "importance" | "reinforcements">
  & { term: "short" | "long"; stars: number; text: string | null; title: string | null; name: string | null };

export async function storyOf(tables: RunTables, id: number): Promise<AgentStory> {
  const { agents } = tables.run.scenario;
  if (!Number.isInteger(id) || id < 0 || id >= agents) {
    throw new InputError(`There is no agent ${id}: expected 0 to ${agents - 1}.`);
  }
  const rows = <T>(sql: string): Promise<T[]> => tables.query<T>(sql, { id });
  const [persona] = await rows<AgentStory["persona"]>("SELECT * EXCLUDE history FROM agents WHERE agent_id = $id");
  const history = await rows<{ title: string }>(
    `SELECT title FROM (
       SELECT unnest(history) AS product_id, generate_subscripts(history, 1) AS place FROM agents WHERE agent_id = $id
     ) JOIN products USING (product_id) ORDER BY place DESC LIMIT ${MOST_LISTED}`,
  );
  const [{ fans }] = await rows<{ fans: number }>(
    "SELECT count(*) AS fans FROM edges WHERE kind = 'fan' AND target = $id",
  );
  const memories = await rows<MemoryRow>(
    `SELECT memories.*, title, name FROM memories LEFT JOIN products USING (product_id)
     LEFT JOIN agents ON agents.agent_id = source_id WHERE memories.agent_id = $id
     ORDER BY term, round DESC, importance DESC, title`,
  );
  return {
    persona,
    history: history.map(({ title }) => title),
    friends: await rows(
      `SELECT agent_id, name FROM agents WHERE agent_id IN (
         SELECT source + target - $id FROM edges WHERE kind = 'friend' AND (source = $id OR target = $id)
       ) ORDER BY 1 LIMIT ${MOST_LISTED}`,
    ),
    fans,
    memories: memories.map((row) => {
      const memory = { ...row, stance: row.stars - 3, product: 0, source: 0 };
      const text = row.text ?? describeMemory(memory, row.title ?? "nothing in particular", row.name ?? "Someone");
      return { term: row.term, round: row.round, importance: row.importance, text };
    }),
    events: await rows(
      // A product may be in several of a round's orders, which are numbered as they were made.
      `WITH deeds AS (
         SELECT *, row_number() OVER (PARTITION BY round, kind, product_id ORDER BY step) AS nth
         FROM events WHERE agent_id = $id
       ), lines AS (
         SELECT round, 'purchase' AS kind, product_id, quantity, amount,
           row_number() OVER (PARTITION BY round, product_id ORDER BY order_id) AS nth
         FROM purchases WHERE agent_id = $id
       )
       SELECT round, kind, title, peer_id, name AS peer, stars, text, reason, mind, quantity, amount
       FROM deeds LEFT JOIN lines USING (round, kind, product_id, nth)
       LEFT JOIN products USING (product_id) LEFT JOIN agents ON agents.agent_id = peer_id
       ORDER BY round DESC, step LIMIT ${MOST_EVENTS}`,
    ),
  };
}
