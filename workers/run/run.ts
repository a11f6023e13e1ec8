import { randomUUID } from "node:crypto";
import { copyFileSync, existsSync, linkSync } from "node:fs";
import { join } from "node:path";
import type { World } from "../../actors/world.ts";
import { InputError, StopError } from "../../world/errors.ts";
import { type Draft, mergeSettings, resolvePaths } from "../../world/import/load_scenario.ts";
import { beforeSwitchTo } from "../../world/settings/model.ts";
import { parseScenario, type Scenario, type ScenarioInput } from "../../world/settings/scenario.ts";
import { requireAllPrices } from "../models/budget.ts";
import { Pool } from "../pool/pool.ts";
import { pack, RESTORE, writeWhole, writing } from "../store/files.ts";
import { checkpointFolder, FILES, tablesOf } from "../store/layout.ts";
import { mergeSmallParts } from "../store/merge_parts.ts";
import { committedParts, dropStrayParts, remedyFor, requireIntact } from "../store/parts.ts";
import { beganInFormat1, readRun, readWorld, requireVacant, RunWriter, type StoredRun } from "../store/run_folder.ts";
import { copySlates } from "./remote_recommender.ts";
import { type ModelOptions, ModelServices } from "./model_services.ts";
import { completeScenario, DEFAULT_AGENTS, type OnProgress, prepareWorld } from "../prepare/prepare_world.ts";
import { Session, type SessionParts } from "./session.ts";
import { type RunSummary, summarise } from "./summary.ts";

export interface RunOptions extends ModelOptions {
  /** By default one for each core. The result does not depend on it. */
  workers?: number;
  /** Workers to use instead of new ones. They stay the caller's to close. */
  pool?: Pool;
  /** The run's world where the caller has it already, as in a series of runs. */
  world?: World;
  /** For a run that is measured and then deleted: once done, it saves neither a checkpoint nor its memories. */
  disposable?: boolean;
  /** For a disposable run of which nobody asks who its agents are, or whom they know: it writes neither. */
  bare?: boolean;
  /** Stops the run, resumably. */
  signal?: AbortSignal;
  onProgress?: OnProgress;
  /** Awaited before each new round: the place to pause or to intervene. */
  beforeRound?: (session: Session) => void | Promise<void>;
}

export interface NewRunOptions extends RunOptions {
  /** A new or empty folder; by default one under `runs`. */
  out?: string;
  /** Another run's `world.cbor` of the same `world`, to link to instead of writing it again. */
  worldFile?: string;
  /** A journal to start from a copy of, so that the same question gets the same answer, unpaid. */
  journalFile?: string;
  /** A run whose recommender's answers serve again. */
  slatesOf?: string;
}

export interface ResumeOptions extends RunOptions {
  /** Changes to `rounds`, `budget` and `model`. Anything else would make it another run. */
  changes?: Pick<ScenarioInput, "rounds" | "budget" | "model">;
}

/** A folder name under `runs` that sorts by time. */
export function newRunName(): string {
  return `${new Date().toISOString().slice(0, 19).replace("T", "-").replaceAll(":", "")}-${randomUUID().slice(0, 4)}`;
}

/** Runs a scenario into a new folder. A stop that can be resumed is a `status` of the summary, not an error. */
export function runScenario(input: ScenarioInput | Draft, options: NewRunOptions = {}): Promise<RunSummary> {
  return withPool(options, async (pool, startedMs) => {
    const settings = parseScenario(resolvePaths(input, "."));
    const out = options.out ?? join("runs", newRunName());
    requireVacant(out);
    pool.warm(settings.agents ?? DEFAULT_AGENTS);
    const world = options.world ?? await prepareWorld(settings, options);
    const scenario = completeScenario(settings, world);
    return await playNew(out, { scenario, world, pool }, options, startedMs);
  });
}

/** Continues a run from its checkpoint. With more `rounds`, a finished run goes on too. */
export function resumeRun(folder: string, options: ResumeOptions = {}): Promise<RunSummary> {
  return withPool(options, async (pool, startedMs) => {
    pool.warm(readRun(folder).scenario.agents);
    const writer = await RunWriter.reopen(folder);
    try {
      // Read under the lock: the last writer may have committed more in the meantime.
      const stored = await readUpgraded(writer, options);
      dropStrayParts(stored);
      const { manifest } = stored;
      // The world of an upgraded run says who its agents are, so no other can stand in for it.
      const world = (beganInFormat1(manifest) ? undefined : options.world) ?? readWorld(folder);
      const parts = {
        writer,
        scenario: withChanges(stored.scenario, options.changes ?? {}, manifest.round),
        world,
        pool,
      };
      const summary = await play(parts, (parts) => reopen(parts, stored), options, startedMs);
      return { ...summary, resumedFromRound: manifest.checkpointRound };
    } finally {
      writer.close();
    }
  });
}

/** Like a table, and unlike the world or the journal, a damaged checkpoint can be made again. */
function reopen(parts: SessionParts, run: StoredRun): Promise<Session> {
  return Session.reopen(parts, run.manifest).catch((error) => {
    const inCheckpoint = error.message.includes(checkpointFolder(run.folder, run.manifest.checkpointRound));
    throw inCheckpoint ? new InputError(error.message.replace(RESTORE, () => remedyFor(run))) : error;
  });
}

/** Checks that a run is whole, and brings it up to today's format. */
async function readUpgraded(writer: RunWriter, { changes = {}, onProgress }: ResumeOptions): Promise<StoredRun> {
  const stored = readRun(writer.folder);
  await requireIntact(stored, tablesOf(stored.scenario).flatMap((table) => committedParts(stored, table)));
  if (stored.manifest.format !== 1) return stored;
  // Changes that will be refused must leave the run as it was.
  withChanges({ ...stored.scenario, daysPerRound: undefined }, changes, stored.manifest.round);
  const { upgradeRun } = await import("./format_1/upgrade.ts");
  await upgradeRun(stored, writer, onProgress);
  return readRun(writer.folder);
}

function withChanges(scenario: Scenario, changes: Draft, round: number): Scenario {
  const asked: NonNullable<ResumeOptions["changes"]> = mergeSettings({}, changes);
  const fixed = Object.keys(asked).find((key) => !["rounds", "budget", "model"].includes(key));
  if (fixed) throw new InputError(`Cannot change ${JSON.stringify(fixed)} in a run: only rounds, budget and model.`);
  const changed = parseScenario(mergeSettings(beforeSwitchTo(scenario, asked.model?.name), asked)) as Scenario;
  if (changed.rounds < round) throw new InputError(`Cannot end at round ${changed.rounds}: ${round} are done already.`);
  requireAllPrices(changed);
  return changed;
}

/** Plays a run's committed rounds again from its journal, with no server. Throws if the digest differs. */
export function replayRun(folder: string, options: Omit<NewRunOptions, "world"> = {}): Promise<RunSummary> {
  return withPool(options, async (pool, startedMs) => {
    const { manifest, scenario } = readRun(folder);
    if (beganInFormat1(manifest)) {
      throw new InputError(
        `Cannot replay "${folder}": it began in format 1, whose shopper model has been replaced. ` +
          "It can still be queried and resumed.",
      );
    }
    if (manifest.round === 0) throw new InputError(`Cannot replay "${folder}": it has not finished a round.`);
    pool.warm(scenario.agents);
    const world = readWorld(folder);
    const parts = { scenario: { ...scenario, rounds: manifest.round }, world, pool };
    const offline = { ...options, offline: true, journalFile: join(folder, FILES.journal), slatesOf: folder };
    const summary = await playNew(options.out ?? join("runs", newRunName()), parts, offline, startedMs);
    if (summary.status === "done" && summary.digest !== manifest.digest) {
      throw new Error(
        `The replay of "${folder}" differs from it: its scenario, a module or lmagent has changed since.`,
      );
    }
    return summary;
  });
}

async function withPool<T>(options: RunOptions, run: (pool: Pool, startedMs: number) => Promise<T>): Promise<T> {
  const startedMs = performance.now();
  const pool = options.pool ?? new Pool(options.workers);
  try {
    return await run(pool, startedMs);
  } finally {
    if (!options.pool) pool.close();
  }
}

async function playNew(
  out: string,
  parts: Pick<SessionParts, "scenario" | "world" | "pool">,
  options: NewRunOptions,
  startedMs: number,
): Promise<RunSummary> {
  const { worldFile, journalFile, slatesOf } = options;
  const writer = RunWriter.create(out);
  try {
    writing(out, () => {
      if (journalFile && existsSync(journalFile)) copyFileSync(journalFile, join(out, FILES.journal));
      if (slatesOf) copySlates(slatesOf, out);
      if (worldFile) linkSync(worldFile, join(out, FILES.world));
      else writeWhole(join(out, FILES.world), pack(parts.world));
    });
    return await play({ ...parts, writer }, Session.start, options, startedMs);
  } finally {
    writer.close();
  }
}

async function play(
  parts: Omit<SessionParts, "services" | "remote">,
  open: (parts: SessionParts) => Promise<Session>,
  options: RunOptions,
  startedMs: number,
): Promise<RunSummary> {
  const { writer, scenario, world } = parts;
  let services: ModelServices | undefined;
  const interrupt = (): void => services?.gateway?.stop(INTERRUPTED);
  options.signal?.addEventListener("abort", interrupt);
  try {
    services = await ModelServices.open(writer.folder, scenario, world, options);
    const session = await open({ ...parts, services, remote: options, bare: options.bare });
    const readyMs = performance.now();
    const fault = await playRounds(session, options).then(() => undefined, (error: Error) => error);
    await services.gateway?.close();
    const playedMs = await finish(session, fault, !fault && options.disposable);
    const seconds = { setup: readyMs - startedMs, rounds: playedMs - readyMs, analysis: performance.now() - playedMs };
    for (const part of ["setup", "rounds", "analysis"] as const) seconds[part] /= 1000;
    return { ...summarise(session), seconds };
  } finally {
    options.signal?.removeEventListener("abort", interrupt);
    await services?.close();
  }
}

const INTERRUPTED = "It was asked to stop.";

async function playRounds(session: Session, { signal, onProgress, beforeRound }: RunOptions): Promise<void> {
  const { rounds } = session.scenario;
  while (session.round < rounds) {
    onProgress?.("Rounds", session.round, rounds);
    if (session.round === session.manifest.round) await beforeRound?.(session);
    if (signal?.aborted) throw new StopError(INTERRUPTED);
    await session.advance();
  }
  onProgress?.("Rounds", rounds, rounds);
}

/** Saves what can be saved and records how the run ended. Returns when the checkpoint was done. */
async function finish(session: Session, fault?: Error, disposable = false): Promise<number> {
  let playedMs = performance.now();
  try {
    if (!disposable) await session.checkpoint();
    playedMs = performance.now();
    if (!disposable) await session.exportMemories();
    if (!fault) await mergeSmallParts(session);
  } catch (error) {
    fault ??= error as Error;
  }
  const status = !fault ? "done" : fault instanceof StopError ? "stopped" : "failed";
  session.setStatus(status, fault?.message);
  if (status === "failed") throw fault;
  return playedMs;
}
