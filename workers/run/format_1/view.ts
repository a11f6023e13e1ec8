import { fitDemand } from "../../../actors/demand/demand.ts";
import type { MarketState } from "../../../actors/demand/market/market.ts";
import type { World } from "../../../actors/world.ts";
import type { StoredRun } from "../../store/run_folder.ts";
import { PastRounds } from "./past_rounds.ts";
import { PartReader } from "./tables.ts";
import { upgradeWorld } from "./world.ts";

/** A format 1 run at its checkpoint, to look at. Nothing is written, and no round is played, so nothing is calibrated. */
export async function viewCheckpoint(run: StoredRun): Promise<{ world: World; saved: MarketState }> {
  using parts = await PartReader.open(run);
  const world = await upgradeWorld(run, parts, (shop) => fitDemand(shop, shop.meaning));
  const market = await new PastRounds(parts, world).marketAfter(run.manifest.checkpointRound, run.scenario);
  return { world, saved: market.state };
}
