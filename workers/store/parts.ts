// Which Parquet parts make up a run's tables, and whether they are as they were written.
import { existsSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import PQueue from "p-queue";
import type { InputError } from "../../world/errors.ts";
import { checksumLine, nameOf } from "./checksums.ts";
import { damaged, readStored, RESTORE, syncFolder, writeWhole, writing } from "./files.ts";
import { FILES, MERGE_MARK, MERGED_PART, partPaths, ROUND_PART, type TableName, tablesOf } from "./layout.ts";
import { beganInFormat1, type StoredRun } from "./run_folder.ts";

const READS_AT_ONCE = 16;

/** A line for each part that was ever put in place. A name comes again where its part was written again. */
function checksumLines(run: StoredRun): string[] {
  const { folder, manifest } = run;
  if (manifest.format === 1) return [];
  const path = join(folder, FILES.checksums);
  if (!existsSync(path)) throw damagedOutput(run, path, "it is missing");
  return readStored(path, (bytes) => bytes.toString().split(/\r?\n/).filter(Boolean));
}

/** Puts merged parts in the place of those that they hold. The one write of the checksums decides it. */
export function replaceParts(run: StoredRun, merged: string[], replaced: string[]): void {
  const gone = new Set(replaced.map(nameOf));
  const lines = [
    ...checksumLines(run).filter((line) => !gone.has(line.split(" ")[0])),
    ...merged.map((part) => checksumLine(part, readFileSync(part))),
  ];
  writeWhole(join(run.folder, FILES.checksums), `${lines.join("\n")}\n`);
  syncFolder(run.folder);
  dropStrayParts(run);
}

/** The parts that each hold many rounds, oldest first. A table's follow one another from round 0. */
export function mergedParts(run: StoredRun): { table: string; path: string; lastRound: number }[] {
  return checksumLines(run).flatMap((line) => {
    const [table, name = ""] = line.split(/[/ ]/);
    const range = MERGED_PART.exec(name);
    return range ? [{ table, path: join(run.folder, table, name), lastRound: Number(range[1]) }] : [];
  });
}

/** A table's committed parts: those that were merged, and from `firstLooseRound` on those that were not. */
export function partsOf(
  run: StoredRun,
  table: TableName,
): { merged: string[]; loose: string[]; firstLooseRound: number } {
  const merged = mergedParts(run).filter((part) => part.table === table);
  const firstLooseRound = (merged.at(-1)?.lastRound ?? -1) + 1;
  const loose = partPaths(run.folder, table, run.scenario.agents, run.manifest.round, firstLooseRound);
  return { merged: merged.map(({ path }) => path), loose, firstLooseRound };
}

export function committedParts(run: StoredRun, table: TableName): string[] {
  const { merged, loose } = partsOf(run, table);
  return [...merged, ...loose];
}

/** Throws if a part is missing or has changed, which would otherwise pass for other rows. Format 1 has no checksums. */
export async function requireIntact(run: StoredRun, parts: string[]): Promise<void> {
  const missing = parts.find((path) => !existsSync(path));
  if (missing) throw damagedOutput(run, missing, "it is missing");
  if (run.manifest.format === 1) return;
  const found = await new PQueue({ concurrency: READS_AT_ONCE }).addAll(parts.map((path) => async () => {
    const bytes = await readFile(path).catch(({ message }) => Promise.reject(damagedOutput(run, path, message)));
    return checksumLine(path, bytes);
  }));
  // Read last, since a run that is playing may have replaced its memories just now.
  const recorded = new Set(checksumLines(run));
  const changed = found.findIndex((line) => !recorded.has(line));
  if (changed >= 0) throw damagedOutput(run, parts[changed], `it does not match ${FILES.checksums}`);
}

/** Removes what a kill can leave, and pandas would read: parts of an uncommitted round, or that were merged already. */
export function dropStrayParts(run: StoredRun): void {
  for (const table of tablesOf(run.scenario)) {
    const committed = new Set(committedParts(run, table));
    for (const name of readdirSync(join(run.folder, table))) {
      const path = join(run.folder, table, name);
      if ((ROUND_PART.test(name) || MERGED_PART.test(name)) && !committed.has(path)) writing(path, () => rmSync(path));
    }
    const mark = join(run.folder, table, MERGE_MARK);
    if (!existsSync(mark)) continue;
    writing(mark, () => {
      syncFolder(dirname(mark));
      rmSync(mark);
    });
  }
}

/** What to do about the loss of something that playing the run makes: a table or a checkpoint. */
export function remedyFor({ folder, manifest }: StoredRun): string {
  if (beganInFormat1(manifest) || manifest.round === 0) return RESTORE;
  return `A replay rebuilds it in a new folder, with no model server: replay "${folder}" --out COPY.`;
}

export function damagedOutput(run: StoredRun, path: string, problem: string): InputError {
  return damaged(path, problem, remedyFor(run));
}
