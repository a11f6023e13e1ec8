import { copyFileSync, existsSync, linkSync, mkdirSync, readdirSync, readFileSync, renameSync, rmSync } from "node:fs";
import { basename, dirname, join, relative } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { lastRoundOf } from "../../world/settings/intervention.ts";
import { hasRemoteRecommender, type Scenario } from "../../world/settings/scenario.ts";
import { syncFile, syncFolder, writeJson, writeWhole, writing } from "../store/files.ts";
import { checkpointFolder, FILES, tablesOf } from "../store/layout.ts";
import type { Session } from "./session.ts";

/** How many rounds two scenarios of one world are bound to have in common; null if they differ from the start. */
export function sharedRounds(a: Scenario, b: Scenario): number | null {
  const [fixedA, fixedB] = [a, b].map((scenario) => ({ ...scenario, rounds: 0, interventions: [] }));
  if (!isDeepStrictEqual(fixedA, fixedB)) return null;
  // What such a recommender has learnt of one run cannot be copied to another.
  if (hasRemoteRecommender(a) || hasRemoteRecommender(b)) return null;
  const activeIn = (round: number, { interventions }: Scenario): object[] =>
    interventions.filter((each) => each.round <= round && round <= lastRoundOf(each))
      .map((each) => ({ ...each, until: undefined }));
  const changes = [...a.interventions, ...b.interventions].flatMap((each) => [each.round, lastRoundOf(each) + 1]);
  const differing = changes.filter((round) => !isDeepStrictEqual(activeIn(round, a), activeIn(round, b)));
  return Math.min(a.rounds, b.rounds, ...differing.map((round) => round - 1));
}

/**
 * Makes `out` a stopped run of `scenario` that has played what the session has, which must be rounds that both share.
 * Parts and checkpoints are only ever replaced, never changed, so the two runs can hold the same ones. The journal is left to
 * `inheritJournal`.
 */
export async function branchRun(session: Session, scenario: Scenario, out: string): Promise<void> {
  await session.checkpoint();
  const { folder, manifest } = session;
  const draft = join(dirname(out), `.${basename(out)}`);
  const folders = tablesOf(scenario).map((table) => join(folder, table));
  if (manifest.checkpointRound > 0) folders.push(checkpointFolder(folder, manifest.checkpointRound));
  writing(out, () => {
    rmSync(draft, { recursive: true, force: true });
    for (const from of folders) {
      const to = join(draft, relative(folder, from));
      mkdirSync(to, { recursive: true });
      for (const name of readdirSync(from)) linkSync(join(from, name), join(to, name));
      [to, dirname(to)].forEach(syncFolder);
    }
    linkSync(join(folder, FILES.world), join(draft, FILES.world));
    writeWhole(join(draft, FILES.checksums), readFileSync(join(folder, FILES.checksums)));
    writeJson(join(draft, FILES.scenario), scenario);
    writeJson(join(draft, FILES.manifest), { ...manifest, status: "stopped", reason: "It was branched off." });
    syncFolder(draft);
    renameSync(draft, out);
  });
}

/**
 * Gives a branch that has not gone on yet the whole journal of its finished parent. So even after the two part, the
 * same question to the same agent in the same round gets the same answer, and is paid for once.
 */
export function inheritJournal(parent: string, branch: string): void {
  const [from, to] = [parent, branch].map((folder) => join(folder, FILES.journal));
  if (!existsSync(from) || existsSync(to)) return;
  writing(to, () => {
    copyFileSync(from, `${to}.draft`);
    syncFile(`${to}.draft`);
    renameSync(`${to}.draft`, to);
  });
}
