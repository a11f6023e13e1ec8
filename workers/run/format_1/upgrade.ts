import { existsSync } from "node:fs";
import { join } from "node:path";
import { lacksOf } from "../../../actors/demand/summary.ts";
import { Learner, type LearnerState } from "../../../actors/minds/hybrid/learner.ts";
import type { World } from "../../../actors/world.ts";
import { hasPanel } from "../../../world/settings/panel.ts";
import type { Scenario } from "../../../world/settings/scenario.ts";
import type { SavedShard } from "../../pool/host.ts";
import { RoundLog } from "../../pool/round_log.ts";
import { UNSTARTED } from "../../pool/society.ts";
import { learnShop, type OnProgress } from "../../prepare/prepare_world.ts";
import { damaged, pack, readStored, unpack, writeJson, writeWhole } from "../../store/files.ts";
import { checkpointPath, FILES, partPath, shardsOf, tablesOf } from "../../store/layout.ts";
import { encodeParquet } from "../../store/parquet.ts";
import { committedParts } from "../../store/parts.ts";
import { FORMAT, progressSchema, type RunWriter, type StoredRun } from "../../store/run_folder.ts";
import type { SavedShop } from "../session.ts";
import { memoriesOf, rebuildStates, rewriteAgents } from "./agents.ts";
import { PastRounds } from "./past_rounds.ts";
import { upgradeScenario } from "./settings.ts";
import { PartReader } from "./tables.ts";
import { upgradeWorld } from "./world.ts";

/** The files of a checkpoint. */
interface Checkpoint {
  shop: SavedShop;
  shards: SavedShard[];
}

/**
 * Rewrites a format 1 run as one of today's, with a checkpoint at its last committed round.
 *
 * Nothing is written until the run is known to be whole. Each file is then replaced, never changed, as other runs may
 * hold links to it. The manifest goes last: until then the run reads as format 1, and this can start over.
 */
export async function upgradeRun(run: StoredRun, writer: RunWriter, onProgress?: OnProgress): Promise<void> {
  const { folder, manifest, manifest: { round } } = run;
  using parts = await PartReader.open(run);
  const world = await upgradeWorld(run, parts, async (shop) => (await learnShop(shop, { onProgress })).demand);
  const scenario = upgradeScenario(run.scenario, world);
  const past = new PastRounds(parts, world);
  const checkpoint = await rebuildCheckpoint({ ...run, scenario }, world, past);
  const [{ wallets }] = await parts.rows<{ wallets: number }>("rounds", round, "wallets");
  if (checkpoint.shop.tally.walletCents !== Math.round(100 * wallets)) {
    throw damaged(join(folder, "purchases"), "it does not add up to what is left in the wallets");
  }

  if (!existsSync(join(folder, FILES.format1Scenario))) {
    writeJson(join(folder, FILES.format1Scenario), run.scenario);
  }
  await rewriteAgents(run, parts);
  await rewritePurchases(run, world, past);
  writeWhole(join(folder, FILES.world), pack(world));
  if (round > 0) {
    checkpoint.shards.forEach((shard, index) => writeWhole(checkpointPath(folder, round, index), pack(shard)));
    writeWhole(checkpointPath(folder, round), pack(checkpoint.shop));
  }
  writer.adopt(tablesOf(run.scenario).flatMap((table) => committedParts(run, table)));
  writer.saveScenario(scenario);
  const notes = [...notesOf(run, scenario), ...lacksOf(world, scenario)];
  writer.commit({ ...manifest, format: FORMAT, checkpointRound: round, newModelFromRound: round + 1, notes });
  if (round > 0) writer.dropCheckpointsBut(round);
}

async function rebuildCheckpoint(run: StoredRun, world: World, past: PastRounds): Promise<Checkpoint> {
  const { manifest, scenario } = run;
  const states = await rebuildStates(run, world, past);
  const market = await past.marketAfter(manifest.round, scenario);
  const tally = { ...UNSTARTED, ...progressSchema.parse(manifest), walletCents: states.totalWalletCents() };
  return {
    shop: { ...market.state, tally, learner: hasPanel(scenario) ? learnerOf(run, world) : undefined },
    // Tastes drift only with what is bought under the new model.
    shards: shardsOf(scenario.agents).map((shard) => (
      {
        states: { ...states.save(shard.first, shard.end), linesBought: new Float64Array(shard.end - shard.first) },
        memories: memoriesOf(run, world, shard),
      }
    )),
  };
}

/** The panel's lessons are rows of features that no longer exist, so only its searches and its count are kept. */
function learnerOf({ folder, manifest, scenario }: StoredRun, world: World): LearnerState {
  const { checkpointRound: round, hybrid } = manifest;
  const old = round ? readStored(checkpointPath(folder, round), unpack<SavedShop>).learner : undefined;
  return { ...new Learner(world, scenario).state, searches: old?.searches ?? [], answers: hybrid?.answers ?? 0 };
}

/** Gives every part the columns of those to come, since pandas takes a folder's columns from its first file. */
async function rewritePurchases(run: StoredRun, world: World, past: PastRounds): Promise<void> {
  const { folder, manifest, scenario } = run;
  const log = new RoundLog(world.products.map(({ id }) => id));
  for await (const { round, lines } of past.purchases(manifest.round)) {
    log.purchases = lines;
    for (const { shard, purchases } of log.tables(round, shardsOf(scenario.agents))) {
      writeWhole(partPath(folder, "purchases", round, shard.index), encodeParquet(purchases));
    }
  }
}

function notesOf({ manifest: { round, checkpointRound }, scenario: old }: StoredRun, scenario: Scenario): string[] {
  const changed = (["friends", "streams", "reviews"] as const)
    .filter((name) => old.assumptions[name] !== scenario.assumptions[name])
    .map((name) => `${name} ${old.assumptions[name]} became ${Number(scenario.assumptions[name].toPrecision(3))}`);
  return [
    `This run began in format 1. The new shopper model plays it from round ${round + 1}, so its rounds before and ` +
    "after that do not compare, and it cannot be replayed. Its agents keep their budgets, and nobody joins or lapses.",
    checkpointRound < round &&
    `It had no checkpoint after round ${checkpointRound}. Agents keep what they bought and spent up to round ` +
      `${round}, but have no memories of the rounds since.`,
    changed.length > 0 && `Its assumptions were moved to the new model's scale: ${changed.join(", ")}.`,
    old.daysPerRound !== scenario.daysPerRound &&
    `From round ${round + 1}, a round is ${scenario.daysPerRound} days long.`,
    hasPanel(scenario) && `The crowd learns anew from the panel's answers from round ${round + 1}.`,
  ].filter((note) => typeof note === "string");
}
