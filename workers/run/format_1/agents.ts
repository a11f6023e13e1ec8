import { Personas } from "../../../actors/persona.ts";
import { AgentState, StateStore } from "../../../actors/state.ts";
import type { World } from "../../../actors/world.ts";
import { MemorySpace } from "../../../memory/bank.ts";
import { MemoryStore } from "../../../memory/store.ts";
import { NONE } from "../../../world/catalogue.ts";
import type { SavedShard } from "../../pool/host.ts";
import { type Column, flagColumn, integerColumn, listColumn, numberColumn, textColumn } from "../../store/columns.ts";
import { readStored, unpack, writeWhole } from "../../store/files.ts";
import { checkpointPath, partPath, type Shard, shardsOf } from "../../store/layout.ts";
import { encodeParquet } from "../../store/parquet.ts";
import type { StoredRun } from "../../store/run_folder.ts";
import type { PastRounds } from "./past_rounds.ts";
import type { PartReader } from "./tables.ts";

/**
 * Every agent's wallet and history after the last committed round, from the tables alone. The rounds since the
 * checkpoint cannot be played again, since the model that played them is gone.
 */
export async function rebuildStates(run: StoredRun, world: World, past: PastRounds): Promise<StateStore> {
  const { scenario, scenario: { agents, population: { refill } } } = run;
  const [states, personas] = [new StateStore(agents), new Personas(world, scenario)];
  for (let agent = 0; agent < agents; agent++) states.initialise(agent, personas.of(agent));
  for await (const { lines } of past.purchases(run.manifest.round)) {
    for (let agent = 0; agent < agents; agent++) {
      const state = new AgentState(states, agent);
      state.walletCents = Math.min(state.budgetCents, state.walletCents + Math.round(state.budgetCents * refill));
    }
    for (const { agent, product, priceCents } of lines) {
      const state = new AgentState(states, agent);
      state.walletCents -= priceCents ?? 0;
      state.addPurchase(product);
    }
  }
  return states;
}

/** A shard's memories as of the checkpoint. The tables cannot tell what was remembered after it. */
export function memoriesOf(run: StoredRun, world: World, { index, first, end }: Shard): SavedShard["memories"] {
  const { folder, scenario, manifest: { checkpointRound } } = run;
  if (checkpointRound) return readStored(checkpointPath(folder, checkpointRound, index), unpack<SavedShard>).memories;
  return new MemoryStore(end - first, scenario.memory, new MemorySpace(world.meaning, world.bank)).save(0, end - first);
}

/** Gives the `agents` table the columns that it has gained, empty, and keeps every stored value. */
export async function rewriteAgents({ folder, scenario }: StoredRun, parts: PartReader): Promise<void> {
  const all = await parts.rows<Record<string, never>>("agents", 0, "*");
  for (const { index, first, end } of shardsOf(scenario.agents)) {
    const rows = all.slice(first, end);
    const texts = (name: string): Column => textColumn(rows, (row) => row[name] ?? "");
    const lists = (name: string): Column => listColumn(rows, (row) => row[name]);
    const numbers = (name: string): Column => numberColumn(rows, (row) => row[name]);
    const table = {
      agent_id: integerColumn(rows, ({ agent_id }) => agent_id),
      name: texts("name"),
      gender: texts("gender"),
      age: { ...integerColumn(rows, ({ age }) => age ?? NONE), nullable: true },
      occupation: texts("occupation"),
      traits: lists("traits"),
      interests: lists("interests"),
      budget: numbers("budget"),
      superstar: flagColumn(rows, ({ superstar }) => superstar),
      cohort: texts("cohort"),
      ...Object.fromEntries(["browse", "search", "criticise", "chat", "post"].map((name) => [name, numbers(name)])),
      history: lists("history"),
      segment: texts("segment"),
    };
    writeWhole(partPath(folder, "agents", 0, index), encodeParquet(table));
  }
}
