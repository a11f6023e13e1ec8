import { mkdirSync, renameSync, statSync } from "node:fs";
import { dirname, join } from "node:path";
import { syncFile, syncFolder, writeFailure, writeWhole, writing } from "./files.ts";
import { MERGE_MARK, mergedPartPath, partPaths, stagingFolder, type TableName, TABLES, tablesOf } from "./layout.ts";
import { partsOf, replaceParts, requireIntact } from "./parts.ts";
import { partsSql, quoteText } from "./parts_sql.ts";
import type { StoredRun } from "./run_folder.ts";

const LEAST_ROUNDS = 100;
/** Below this, a query spends longer opening a part than reading it. */
const SMALL_PART_BYTES = 50_000;
/** DuckDB keeps something of every file that one statement reads. */
const PARTS_PER_MERGE = 2400;

interface Merge {
  loose: string[];
  path: string;
  draft: string;
}

/** Merges the many small parts of a long run into a few for each table. The caller holds the run's lock. */
export async function mergeSmallParts(run: StoredRun): Promise<void> {
  const { folder } = run;
  const merges = tablesOf(run.scenario).filter((table) => TABLES[table].rounds).flatMap((table) =>
    mergesOf(run, table)
  );
  if (merges.length === 0) return;
  const replaced = merges.flatMap(({ loose }) => loose);
  // Otherwise damage would get a checksum of its own.
  await requireIntact(run, replaced);
  writing(folder, () => mkdirSync(stagingFolder(folder), { recursive: true }));
  for (const { loose, draft } of merges) await copyRows(loose, draft);
  writing(folder, () => {
    for (const { draft, path } of merges) {
      syncFile(draft);
      writeWhole(join(dirname(path), MERGE_MARK), "Parts are being merged. If the run was killed, resume it.\n");
      syncFolder(dirname(path));
      renameSync(draft, path);
      syncFolder(dirname(path));
    }
    replaceParts(run, merges.map(({ path }) => path), replaced);
  });
}

function mergesOf(run: StoredRun, table: TableName): Merge[] {
  const { folder, manifest: { round }, scenario: { agents } } = run;
  const { loose, firstLooseRound } = partsOf(run, table);
  const rounds = round + 1 - firstLooseRound;
  if (rounds < LEAST_ROUNDS) return [];
  const bytes = loose.reduce((sum, path) => sum + (statSync(path, { throwIfNoEntry: false })?.size ?? 0), 0);
  if (bytes / loose.length > SMALL_PART_BYTES) return [];
  const count = Math.ceil(loose.length / PARTS_PER_MERGE);
  const edge = (index: number): number => firstLooseRound + Math.floor(rounds * index / count);
  return Array.from({ length: count }, (_, index) => {
    const [first, last] = [edge(index), edge(index + 1) - 1];
    return {
      loose: partPaths(folder, table, agents, last, first),
      path: mergedPartPath(folder, table, first, last),
      draft: join(stagingFolder(folder), `${table}-${index}.parquet`),
    };
  });
}

async function copyRows(parts: string[], to: string): Promise<void> {
  const { DuckDBInstance } = await import("@duckdb/node-api");
  const instance = await DuckDBInstance.create(":memory:", { autoinstall_known_extensions: "false" });
  const connection = await instance.connect();
  try {
    await connection.run(`COPY (FROM ${partsSql(parts)}) TO ${quoteText(to)} (FORMAT parquet, COMPRESSION zstd)`);
  } catch (error) {
    throw /No space left|quota|not enough space/i.test((error as Error).message)
      ? writeFailure(to, { code: "ENOSPC" })
      : error;
  } finally {
    connection.closeSync();
    instance.closeSync();
  }
}
