import { Personas } from "../../../actors/persona.ts";
import { AgentState, StateStore } from "../../../actors/state.ts";
import type { World } from "../../../actors/world.ts";
import { MemorySpace } from "../../../memory/bank.ts";
import { MemoryStore } from "../../../memory/store.ts";
import type { SavedShard } from "../../pool/host.ts";
import { readStored, unpack } from "../../store/files.ts";
import { checkpointPath, type Shard } from "../../store/layout.ts";
import type { StoredRun } from "../../store/run_folder.ts";
import type { PastRounds } from "./past_rounds.ts";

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
