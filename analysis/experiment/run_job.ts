import { existsSync, rmSync } from "node:fs";
import { join } from "node:path";
import { StopError } from "../../world/errors.ts";
import type { Budget } from "../../workers/models/budget.ts";
import type { Pool } from "../../workers/pool/pool.ts";
import { branchRun, inheritJournal } from "../../workers/run/branch.ts";
import type { ModelOptions } from "../../workers/run/model_services.ts";
import { resumeRun, runScenario } from "../../workers/run/run.ts";
import type { Session } from "../../workers/run/session.ts";
import { FILES } from "../../workers/store/layout.ts";
import { readRun } from "../../workers/store/run_folder.ts";
import { carriedFolder, carriedJournal, mergeJournal } from "./carried_answers.ts";
import type { Job, Outcome, Workload } from "./job.ts";
import { measure } from "./measure.ts";
import { perturb } from "./perturb.ts";
import { seedFolder } from "./plan.ts";

export type JobOptions = Omit<Workload, "record" | "budget"> & Omit<ModelOptions, "sharedBudget"> & {
  pool: Pool;
  budget: Budget;
};

/** Where a job's run lies within the experiment's folder. A run that is its parent over again has no folder of its own. */
export function runPath(job: Job, index: number): string {
  return isTwin(job, index)
    ? runPath(job, job.runs[index].parent!.index)
    : join("runs", seedFolder(job), job.runs[index].name);
}

function isTwin({ runs }: Job, index: number): boolean {
  const { parent, scenario } = runs[index];
  return parent?.sharedRounds === scenario.rounds && runs[parent.index].scenario.rounds === scenario.rounds;
}

/** Plays and measures a job's runs. Whatever an earlier attempt left in the folder is taken up, not done again. */
export async function runJob(job: Job, options: JobOptions): Promise<Outcome> {
  const outcome: Outcome = [];
  const folders = job.runs.map((_, index) => join(options.folder, runPath(job, index)));
  for (const [index, { arm }] of job.runs.entries()) {
    if (!isTwin(job, index)) await finishRun(job, index, folders, options);
    outcome.push(await measure(folders[index], job.questions, arm));
    options.progress(job, outcome.length);
  }
  for (const folder of job.keep ? [] : folders) rmSync(folder, { recursive: true, force: true });
  rmSync(carriedFolder(options.folder, job), { recursive: true, force: true });
  return outcome;
}

async function finishRun(job: Job, index: number, folders: string[], options: JobOptions): Promise<void> {
  const { folder: _folder, progress: _progress, worlds, budget: sharedBudget, ...rest } = options;
  const { arm, scenario, parent, perturb: perturbation, world: key } = job.runs[index];
  const out = folders[index];
  const begun = existsSync(join(out, FILES.manifest));
  const sql = [job.questions.metrics, job.questions.tables].flatMap(Object.values).join(" ");
  const disposable = !job.keep && !/\bmemories\b/i.test(sql);
  const bare = disposable && !/\b(agents|edges)\b/i.test(sql);
  const stored = begun ? readRun(out).manifest : undefined;
  // A run that ended as disposable or bare gets what it lacks by going on.
  const isDone = stored?.status === "done" && (bare || !stored.bare);
  if (isDone && (disposable || stored.checkpointRound === stored.round)) return;
  const { world, file } = worlds.get(key)!;
  const common = {
    ...rest,
    sharedBudget,
    world: perturbation ? perturb(world, scenario, perturbation) : world,
    disposable,
    bare,
    async beforeRound(session: Session): Promise<void> {
      // A slip in the user's SQL should come to light before a model is paid.
      if (session.round === 0 && scenario.mind.kind !== "local") await measure(out, job.questions, arm);
      for (const [child, { parent, scenario }] of job.runs.entries()) {
        const due = parent?.index === index && session.round > 0 && parent.sharedRounds === session.round;
        if (due && !existsSync(folders[child])) await branchRun(session, scenario, folders[child]);
      }
    },
  };
  if (!begun) rmSync(out, { recursive: true, force: true });
  else if (parent) inheritJournal(folders[parent.index], out);
  let journalFile = parent && join(folders[parent.index], FILES.journal);
  const carried = carriedJournal(options.folder, job, index);
  if (begun) await mergeJournal(carried, join(out, FILES.journal));
  else if (existsSync(carried)) {
    if (journalFile) await mergeJournal(journalFile, carried);
    journalFile = carried;
  }
  const { status, reason } = begun
    ? await resumeRun(out, { ...common, changes: { budget: scenario.budget, model: scenario.model } })
    : await runScenario(scenario, {
      ...common,
      out,
      worldFile: perturbation ? undefined : file,
      journalFile,
    });
  if (status !== "done") throw new StopError(reason);
}
