import { join } from "node:path";
import type { Scenario } from "../../world/settings/scenario.ts";

/** Each table is a folder of Parquet parts: one for each shard, for each round, for each of both, or just one. */
export const TABLES = {
  agents: { shards: true, rounds: false },
  edges: { shards: true, rounds: false },
  products: { shards: false, rounds: false },
  events: { shards: true, rounds: true },
  purchases: { shards: true, rounds: true },
  impressions: { shards: true, rounds: true },
  memories: { shards: true, rounds: false },
  model_calls: { shards: false, rounds: true },
  rounds: { shards: false, rounds: true },
} as const;

export type TableName = keyof typeof TABLES;

/** The tables that a run of this scenario has. */
export function tablesOf({ shop }: Pick<Scenario, "shop">): TableName[] {
  return (Object.keys(TABLES) as TableName[]).filter((name) => name !== "impressions" || shop.impressions);
}

/** The agents from `first` up to, but not including, `end`. */
export interface Shard {
  index: number;
  first: number;
  end: number;
}

/**
 * Splits a society by its size alone, so that no file or digest depends on the number of workers. The counts divide
 * evenly among the usual numbers of workers. They are part of the stored format.
 */
export function shardsOf(agents: number): Shard[] {
  const count = agents > 240_000 ? 48 : agents > 30_000 ? 12 : agents > 1000 ? 6 : agents > 100 ? 2 : 1;
  const edge = (index: number): number => Math.floor(agents * index / count);
  return Array.from({ length: count }, (_, index) => ({ index, first: edge(index), end: edge(index + 1) }));
}

const roundName = (round: number): string => `round-${String(round).padStart(5, "0")}`;
const shardName = (shard: number): string => `shard-${String(shard).padStart(2, "0")}`;

export function partPath(folder: string, table: TableName, round: number, shard: number): string {
  const name = [TABLES[table].rounds && roundName(round), TABLES[table].shards && shardName(shard)].filter(Boolean);
  return join(folder, table, `${name.join("-") || table}.parquet`);
}

/** The part that holds all shards' rows of some rounds. Its name sorts before those of later rounds. */
export function mergedPartPath(folder: string, table: TableName, firstRound: number, lastRound: number): string {
  return join(folder, table, `${roundName(firstRound)}-to-${roundName(lastRound)}.parquet`);
}

export const ROUND_PART = /^round-\d+(-shard-\d+)?\.parquet$/;
export const MERGED_PART = /^round-\d+-to-round-(\d+)\.parquet$/;
/**
 * Lies in a table's folder while that holds rows both loose and merged. It is no Parquet file, so a program that reads the
 * whole folder stops at it, and does not count those rows twice. Its name sorts first, and says what to do.
 */
export const MERGE_MARK = "merge-unfinished-run-lmagent-resume.parquet";
/** A part that is there before round 1. */
export const START_PART = /^(round-0+(-shard-\d+)?|shard-\d+|products)\.parquet$/;

/** Every part of a table up to a round. Round 0 is the start, so a table has its columns before anything happens. */
export function partPaths(
  folder: string,
  table: TableName,
  agents: number,
  lastRound: number,
  firstRound = 0,
): string[] {
  const shards = TABLES[table].shards ? shardsOf(agents).length : 1;
  const paths: string[] = [];
  for (let round = TABLES[table].rounds ? firstRound : lastRound; round <= lastRound; round++) {
    for (let shard = 0; shard < shards; shard++) paths.push(partPath(folder, table, round, shard));
  }
  return paths;
}

export function checkpointFolder(folder: string, round: number): string {
  return join(folder, "checkpoint", roundName(round));
}

/** The file of a shard's agents or, without a shard, of the shop. */
export function checkpointPath(folder: string, round: number, shard?: number): string {
  return join(checkpointFolder(folder, round), `${shard === undefined ? "shop" : shardName(shard)}.cbor`);
}

/** What a recommender at a URL answered in a round. */
export function slatesPath(folder: string, round: number): string {
  return join(folder, FILES.slates, `${roundName(round)}.cbor`);
}

/** Where parts wait until their round is committed. */
export function stagingFolder(folder: string): string {
  return join(folder, ".staging");
}

export const FILES = {
  manifest: "manifest.json",
  scenario: "scenario.json",
  checksums: "checksums.txt",
  world: "world.cbor",
  journal: "journal.jsonl",
  slates: "slates",
  lock: ".lock",
  /** In a run that was upgraded: the settings under which its first rounds were played. */
  format1Scenario: "scenario.format-1.json",
} as const;

/** Within an experiment or a validation that was upgraded, what the earlier shopper model had made. */
export const FORMAT_1_FOLDER = "format-1";
