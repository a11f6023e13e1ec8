import { hash } from "node:crypto";
import { appendFileSync, createReadStream, existsSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { Journal } from "../../workers/models/journal.ts";
import { writing } from "../../workers/store/files.ts";
import type { Job } from "./job.ts";

/** Holds the journal lines of an unfinished job that were paid for on other machines. */
export function carriedFolder(experimentFolder: string, job: Job): string {
  return join(experimentFolder, "runs", ".answers", job.id);
}

export function carriedJournal(experimentFolder: string, job: Job, index: number): string {
  return join(carriedFolder(experimentFolder, job), `${job.runs[index].name}.jsonl`);
}

/** Adds to one journal the lines that only another has. */
export async function mergeJournal(from: string, into: string): Promise<void> {
  if (!existsSync(from)) return;
  // Opening a journal makes its file, and drops a last line that a crash tore.
  for (const path of [from, into]) writing(path, () => Journal.open(path).close());
  const known = new Set<string>();
  for await (const line of createInterface(createReadStream(into))) known.add(hash("sha1", line));
  for await (const line of createInterface(createReadStream(from))) {
    if (!known.has(hash("sha1", line))) writing(into, () => appendFileSync(into, `${line}\n`));
  }
}
