import { isBlank } from "./cells.ts";
import type { Clue, Wanted } from "./layout.ts";
import { Ledger } from "./ledger.ts";
import type { RowSource } from "./read_table.ts";

const SAMPLE_ROWS = 1000;

/**
 * Adds to `positions` each missing field that one unused column plainly holds, and says so in the ledger. Returns the
 * headers that might hold each field that stays in doubt.
 */
export async function followClues<Field extends string>(
  source: RowSource,
  clues: Clue<Field>[],
  { mapping = {}, personal }: Wanted<Field>,
  positions: Map<Field, number>,
  ledger: Ledger,
): Promise<Map<Field, string[]>> {
  const { headers } = source;
  const doubts = new Map<Field, string[]>();
  const isSettled = (field: Field) => positions.has(field) || doubts.has(field) || mapping[field] !== undefined;
  // In a file with no header, the first row is somebody's record, and must not be quoted.
  const named = [...headers.keys()].filter((at) => /\p{L}/u.test(headers[at]) && !(personal && isData(headers[at])));
  const unused = () => named.filter((at) => ![...positions.values()].includes(at));
  let sample: Map<number, string[]> | undefined;

  for (const { field, unless = [], onlyWith, name, not, best, holds, unsure } of clues) {
    if ([field, ...unless].some(isSettled) || (onlyWith && !positions.has(onlyWith))) continue;
    let candidates = unused().filter((at) => name?.test(wordsOf(headers[at])) ?? true)
      .filter((at) => !not?.test(wordsOf(headers[at])));
    if (!candidates.length) continue;
    const cells = sample ??= await sampleOf(source, unused());
    candidates = candidates.filter((at) => cells.get(at)!.length && holds(cells.get(at)!));
    const likelier = candidates.filter((at) => best?.test(wordsOf(headers[at])));
    if (likelier.length) candidates = likelier;
    if (candidates.length === 1 && !unsure) {
      positions.set(field, candidates[0]);
      const header = headers[candidates[0]];
      if (wordsOf(header) !== field) ledger.remark(`took ${JSON.stringify(header)} as the ${field} column`);
    } else if (candidates.length) doubts.set(field, candidates.map((at) => headers[at]));
  }
  return doubts;
}

/** Whether a header looks like a cell of someone's record. */
export function isData(header: string): boolean {
  return /@|\d{3}/.test(header);
}

function wordsOf(header: string): string {
  return header.replace(/:(token|float)(_seq)?$/, "").normalize("NFKD").replace(/\p{M}/gu, "")
    .replace(/(\p{Ll})(\p{Lu})/gu, "$1 $2").toLowerCase().replaceAll("#", " no ").replace(/\P{L}+/gu, " ").trim();
}

async function sampleOf(source: RowSource, positions: number[]): Promise<Map<number, string[]>> {
  const columns = positions.map((): string[] => []);
  const take = (cells: string[]) => cells.forEach((cell, at) => isBlank(cell) || columns[at].push(cell));
  await source.scan(positions, new Ledger(), take, SAMPLE_ROWS);
  return new Map(positions.map((position, at) => [position, columns[at]]));
}
