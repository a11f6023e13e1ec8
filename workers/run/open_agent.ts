import { Agent } from "../../actors/agent.ts";
import { Market } from "../../actors/demand/market/market.ts";
import { NO_SERVICES } from "../../actors/mind.ts";
import { LocalMind } from "../../actors/minds/local/local_mind.ts";
import { InputError } from "../../world/errors.ts";
import { buildNetwork } from "../../world/network.ts";
import { Host, type SavedShard } from "../pool/host.ts";
import { readStored, unpack } from "../store/files.ts";
import { checkpointPath, shardsOf } from "../store/layout.ts";
import { readWorld, type StoredRun } from "../store/run_folder.ts";
import { viewCheckpoint } from "./format_1/view.ts";
import type { SavedShop } from "./session.ts";

/**
 * A copy of one agent as it stood at the run's checkpoint, with its persona, wallet and memories. Nothing that is done
 * to it reaches the run. No module of the scenario is loaded, so looking at a stranger's run executes nothing.
 */
export async function openAgent(run: StoredRun, id: number): Promise<Agent> {
  const { folder, manifest, scenario } = run;
  const shard = shardsOf(scenario.agents).find(({ first, end }) => first <= id && id < end);
  if (!shard || !Number.isInteger(id)) {
    throw new InputError(`There is no agent ${id}: expected 0 to ${scenario.agents - 1}.`);
  }
  const round = manifest.checkpointRound;
  const { world, saved } = manifest.format === 1 ? await viewCheckpoint(run) : {
    world: readWorld(folder),
    saved: round ? readStored(checkpointPath(folder, round), unpack<SavedShop>) : undefined,
  };
  const network = buildNetwork(scenario, world.network);
  const mind = new LocalMind({ world, scenario, services: NO_SERVICES });
  const host = new Host(world, { scenario, network, shards: [shard], ends: [scenario.agents] }, mind);
  if (round) host.restore(shard, readStored(checkpointPath(folder, round, shard.index), unpack<SavedShard>));
  const view = new Market(world, scenario, network.superstars, saved).open(round);
  await host.open({ ...view, recommender: "personalised" });
  return new Agent(id, host);
}
