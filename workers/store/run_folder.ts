import { existsSync, mkdirSync, readdirSync, renameSync, rmSync, statSync } from "node:fs";
import { dirname, join, relative, resolve } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { z } from "zod";
import { hybridReportSchema } from "../../actors/minds/hybrid/report.ts";
import { junkSchema } from "../../actors/minds/llm/junk.ts";
import type { World } from "../../actors/world.ts";
import { InputError } from "../../world/errors.ts";
import { parseScenario, type Scenario } from "../../world/settings/scenario.ts";
import { addChecksums } from "./checksums.ts";
import { readStored, syncFile, syncFolder, unpack, writeJson, writing } from "./files.ts";
import { checkpointFolder, FILES, partPaths, stagingFolder, type TableName } from "./layout.ts";
import { claimFolder, holdsOnlyAStart } from "./vacancy.ts";

export { requireVacant } from "./vacancy.ts";

/** The version of a run folder's format. A later release must still open every earlier one. */
export const FORMAT = 2;

const count = z.int().min(0);

const account = z.object({
  calls: count,
  tokens: count,
  usd: z.number().nullable().describe("Null where the model has no prices."),
  inputTokens: count,
  outputTokens: count,
  cachedTokens: count,
  cacheWriteTokens: count,
  reasoningTokens: count,
  pictures: count,
  missingPictures: count,
});

/** Where a run stands after a round. */
export const progressSchema = z.object({
  round: count.describe("The last committed round."),
  digest: z.string().describe("Of all events and purchases so far."),
  events: count,
  messages: count,
  purchases: count,
});

export const manifestSchema = z.object({
  format: z.literal([1, FORMAT]),
  status: z.enum(["running", "paused", "stopped", "done", "failed"]),
  reason: z.string().optional().describe("Why it stopped or failed."),
  started: z.string(),
  ...progressSchema.shape,
  checkpointRound: count.describe("The round that `resume` starts after; 0 needs no checkpoint."),
  model: account.extend({ questions: count, fallbacks: count, junk: junkSchema.optional() }),
  modelByPurpose: z.record(z.string(), account),
  hybrid: hybridReportSchema.optional(),
  currency: z.string().optional().describe("Of the shop's money, where its files say."),
  peoplePerAgent: z.number().optional().describe("How many of the shop's real people each agent stands for."),
  newModelFromRound: count.optional().describe(
    "In a run that began in format 1, the first round of today's shopper model.",
  ),
  bare: z.boolean().optional().describe("It has no edges, and of agents only their segments, until it is resumed."),
  notes: z.array(z.string()).optional().describe("What the shop's files lack, and what is done about it."),
});

export type Progress = z.infer<typeof progressSchema>;
export type Manifest = z.infer<typeof manifestSchema>;

/** A run as it was last committed. */
export interface StoredRun {
  folder: string;
  manifest: Manifest;
  scenario: Scenario;
}

/** Reads a run's manifest and scenario, also while it runs. Throws an `InputError` for a newer or damaged run. */
export function readRun(path: string): StoredRun {
  const folder = resolve(path);
  const manifestPath = join(folder, FILES.manifest);
  if (!existsSync(manifestPath)) {
    const advice = holdsOnlyAStart(folder) ? " If it was killed as it began, start it again with the same --out." : "";
    throw new InputError(`"${path}" is not a run: it has no ${FILES.manifest}.${advice}`);
  }
  // A writer updates the manifest before it lets go, so asking in this order never takes a finished run for a dead one.
  const live = isBeingWritten(folder);
  const stored = readStored(manifestPath, (bytes) => JSON.parse(bytes.toString()));
  if (stored?.format > FORMAT) {
    throw new InputError(`"${path}" has format ${stored.format}, and this lmagent reads up to ${FORMAT}: upgrade it.`);
  }
  const manifest = readStored(manifestPath, () => {
    const { data, error } = manifestSchema.safeParse(stored);
    if (error) throw new Error(`${error.issues[0].path.join(".") || "its content"} is wrong`);
    return data;
  });
  if (!live && (manifest.status === "running" || manifest.status === "paused")) {
    Object.assign(manifest, { status: "stopped", reason: "Its process ended." });
  }
  return { folder, manifest, scenario: readScenario(folder, manifest) };
}

function readScenario(folder: string, { format }: Manifest): Scenario {
  // An upgrade that was cut short may have replaced the scenario, but not without keeping this.
  const isKept = format === 1 && existsSync(join(folder, FILES.format1Scenario));
  return readStored(join(folder, isKept ? FILES.format1Scenario : FILES.scenario), (bytes) => {
    const stored = JSON.parse(bytes.toString());
    if (format !== 1) return parseScenario(stored) as Scenario;
    // Format 1 had no limit to the length of a round.
    const { daysPerRound, ...rest } = stored;
    const settings = parseScenario(rest);
    // Its agents all had a gender, an age and a job, and stay who they were.
    settings.mind.inventDemographics = true;
    return { ...settings, daysPerRound: z.number().positive().optional().parse(daysPerRound) } as Scenario;
  });
}

/** Whether an earlier shopper model set this run up, whatever its format is now. */
export function beganInFormat1({ format, newModelFromRound }: Manifest): boolean {
  return format === 1 || newModelFromRound !== undefined;
}

export function readWorld(folder: string): World {
  return readStored(join(folder, FILES.world), unpack<World>);
}

export function isBeingWritten(folder: string): boolean {
  if (!existsSync(join(folder, FILES.lock))) return false;
  using lock = Deno.openSync(join(folder, FILES.lock));
  return !lock.tryLockSync(false);
}

/** The one writer of a run folder. The system lets go of its lock however the process ends. */
export class RunWriter {
  /** What has changed since the last commit, and must reach the disk before the next. */
  readonly #changedFolders = new Set<string>();
  #checkpointRound = 0;

  private constructor(readonly folder: string, private readonly lock: Deno.FsFile, private readonly isNew: boolean) {
    if (isNew) this.#changedFolders.add(dirname(folder));
  }

  static create(path: string): RunWriter {
    return new RunWriter(resolve(path), claimFolder(path), true);
  }

  static async reopen(folder: string): Promise<RunWriter> {
    const lock = writing(folder, () => Deno.openSync(join(folder, FILES.lock), { write: true, create: true }));
    // A reader holds the lock for an instant when it looks for a writer.
    for (let attempt = 0; attempt < 10; attempt++) {
      if (lock.tryLockSync(true)) return new RunWriter(resolve(folder), lock, false);
      await sleep(20);
    }
    lock.close();
    throw new InputError(`Another process is writing the run "${folder}": wait for it, or stop it.`);
  }

  /** Moves a round's parts of these tables from the staging folder into place. */
  publish(tables: TableName[], agents: number, round: number): void {
    const staging = stagingFolder(this.folder);
    const parts = tables.flatMap((table) => partPaths(staging, table, agents, round, round));
    writing(this.folder, () => {
      addChecksums(this.folder, parts);
      for (const table of tables) {
        const folder = join(this.folder, table);
        if (mkdirSync(folder, { recursive: true })) this.#changedFolders.add(this.folder);
        this.#changedFolders.add(folder);
      }
      for (const part of parts) renameSync(part, join(this.folder, relative(staging, part)));
    });
  }

  /** Takes in parts that were put in place without `publish`. */
  adopt(parts: string[]): void {
    writing(this.folder, () => addChecksums(this.folder, parts));
    for (const part of parts) this.#changedFolders.add(dirname(part));
  }

  saveScenario(scenario: Scenario): void {
    writeJson(join(this.folder, FILES.scenario), scenario);
    this.#changedFolders.add(this.folder);
  }

  /** The manifest goes last, once all that it names is on the disk. So a power cut loses no committed round. */
  commit(manifest: Manifest): void {
    const { folder } = this;
    if (manifest.checkpointRound !== this.#checkpointRound) {
      const checkpoint = checkpointFolder(folder, manifest.checkpointRound);
      for (const path of [checkpoint, dirname(checkpoint), folder]) this.#changedFolders.add(path);
    }
    writing(folder, () => {
      // Without its answers, a round could not be played again.
      const journal = join(folder, FILES.journal);
      if (statSync(journal, { throwIfNoEntry: false })?.size) syncFile(journal);
      this.#changedFolders.forEach(syncFolder);
      writeJson(join(folder, FILES.manifest), manifest);
      syncFolder(folder);
    });
    this.#changedFolders.clear();
    this.#checkpointRound = manifest.checkpointRound;
  }

  dropCheckpointsBut(round: number): void {
    const kept = checkpointFolder(this.folder, round);
    for (const name of readdirSync(join(kept, ".."))) {
      if (join(kept, "..", name) !== kept) rmSync(join(kept, "..", name), { recursive: true });
    }
  }

  /** A new run that never reached its first commit is cleared away, so that the same folder can be tried again. */
  close(): void {
    const stillborn = this.isNew && !existsSync(join(this.folder, FILES.manifest));
    const litter = stillborn
      ? readdirSync(this.folder).map((name) => join(this.folder, name))
      : [stagingFolder(this.folder)];
    for (const path of litter) rmSync(path, { recursive: true, force: true });
    this.lock.close();
  }
}
