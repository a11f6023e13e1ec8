import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { z } from "zod";
import { InputError } from "../../world/errors.ts";
import type { BudgetSettings, ModelSettings } from "../../world/settings/model.ts";
import { writing } from "../store/files.ts";
import { CappedBudget, NOTHING, plus, type Tally } from "./budget.ts";

export const TALLY_FILES = {
  /** Beside a journal: every call that was made for it. */
  own: "spending.json",
  /** In a run's folder. Interviews are not held to the run's cap. */
  interviews: "interview_spending.json",
  /** The one budget of an experiment, a study, a validation or a server. */
  shared: "budget.json",
} as const;

/** Every tally is padded to this, so that one small write replaces it whole, whenever the process is killed. */
const TALLY_BYTES = 256;

const spending = z.object({ calls: z.int().min(0), tokens: z.number().min(0), usd: z.number().min(0) });
const tallySchema = z.object({ spent: spending, reserved: spending });

/** A budget that is kept in a small file, and so outlasts its process. The file is made by the first call. */
export class StoredBudget extends CappedBudget {
  /** For the one who holds the folder: the calls that a killed process had in flight now count as billed. */
  static open(caps: BudgetSettings, folder: string, file: string = TALLY_FILES.shared): StoredBudget {
    const budget = new StoredBudget(caps, join(folder, file));
    budget.writeOff();
    budget.raiseTo(spentInFormat1(folder));
    return budget;
  }

  /** Threads and processes may draw on one file at once. */
  constructor(caps: BudgetSettings, private readonly path: string) {
    super(caps);
  }

  /** A result's `model` tells what had been spent by then, so losing the tally does not renew the budget. */
  raiseToResult(path: string): void {
    try {
      const { model } = JSON.parse(readFileSync(path, "utf8"));
      this.raiseTo(spending.parse({ ...model, usd: model.usd ?? 0 }));
    } catch (error) {
      // A result that is missing or damaged is written anew.
      if (error instanceof InputError) throw error;
    }
  }

  /** What was spent on these models, as results give it. */
  total(...models: ModelSettings[]): { calls: number; tokens: number; usd: number | null } {
    const { calls, tokens, usd } = this.spent;
    return { calls, tokens, usd: models.length > 0 && models.every(({ prices }) => prices) ? usd : null };
  }

  protected override read(): Tally {
    return readTally(this.path);
  }

  protected override update(change: (tally: Tally) => Tally): void {
    using file = writing(this.path, () => Deno.openSync(this.path, { read: true, write: true, create: true }));
    file.lockSync(true);
    const text = JSON.stringify(change(tallyIn(file, this.path))).padEnd(TALLY_BYTES - 1) + "\n";
    file.seekSync(0, Deno.SeekMode.Start);
    writing(this.path, () => file.writeSync(new TextEncoder().encode(text)));
  }
}

/** Nothing, where there is no such file. */
export function readTally(path: string): Tally {
  if (!existsSync(path)) return { spent: NOTHING, reserved: NOTHING };
  using file = Deno.openSync(path);
  file.lockSync(false);
  return tallyIn(file, path);
}

function tallyIn(file: Deno.FsFile, path: string): Tally {
  const bytes = new Uint8Array(TALLY_BYTES);
  const sizeBytes = file.readSync(bytes);
  if (!sizeBytes) return { spent: NOTHING, reserved: NOTHING };
  try {
    return tallySchema.parse(JSON.parse(new TextDecoder().decode(bytes.subarray(0, sizeBytes))));
  } catch {
    throw new InputError(
      `Cannot tell what has been spent: "${path}" is damaged. Restore it, or delete it to go on without its count.`,
    );
  }
}

/** Format 1 wrote a line for each call of an experiment or a study. */
function spentInFormat1(folder: string): Tally["spent"] {
  const path = join(folder, "spending.txt");
  const lines = (existsSync(path) ? readFileSync(path, "utf8") : "").matchAll(/^(\d+) tokens (\S+) usd$/gm);
  return lines.reduce((sum, [, tokens, usd]) => plus(sum, { calls: 1, tokens: +tokens, usd: +usd }), NOTHING);
}
