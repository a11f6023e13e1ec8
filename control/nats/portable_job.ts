import { join } from "node:path";
import { z } from "zod";
import { InputError } from "../../world/errors.ts";
import { mapPaths } from "../../world/import/load_scenario.ts";
import { isAddress } from "../../world/settings/intervention.ts";
import { parseSettings } from "../../world/settings/parse_settings.ts";
import { type Scenario, scenarioSettings } from "../../world/settings/scenario.ts";
import type { Job } from "../../analysis/experiment/job.ts";
import { armOptions } from "../../analysis/experiment/settings.ts";

/** The one module that may be named: a study's control, of which each machine has its own copy. */
const RANDOM_MIND = {
  sent: "lmagent:random",
  here: join(import.meta.dirname!, "../../analysis/studies/random_mind.ts"),
};

/** These become parts of paths on the worker. */
const name = z.string().regex(/^\w[\w.+-]{0,199}$/);
const ids = z.array(z.string());
const sqlByName = z.record(z.string(), z.string());

const jobSchema = z.strictObject({
  id: name,
  seed: z.int(),
  varied: z.strictObject({ assumption: name, value: z.number() }).optional(),
  runs: z.array(z.object({
    arm: z.string(),
    name,
    scenario: scenarioSettings.required({ agents: true }),
    world: name,
    perturb: armOptions.shape.perturb,
    parent: z.strictObject({ index: z.int().min(0), sharedRounds: z.int().min(0) }).optional(),
  })),
  questions: z.strictObject({
    targets: ids,
    focuses: z.array(z.strictObject({
      arm: z.string(),
      control: z.string(),
      targets: ids,
      substitutes: ids,
      complements: ids,
      lastRound: z.int().optional(),
    })).optional(),
    metrics: sqlByName,
    tables: sqlByName,
  }),
  keep: z.boolean(),
});

/** Throws for jobs that would not mean the same on another machine. */
export function requirePortable(jobs: Job[]): void {
  for (const job of jobs) jobToSend(job);
  const asking = jobs.flatMap(({ runs }) => runs).filter(({ scenario }) => scenario.mind.kind !== "local");
  if (new Set(asking.map(({ scenario }) => scenario.model.baseUrl)).size > 1) {
    throw new InputError("Cannot vary model.baseUrl with --nats: each worker asks its own server. Vary model.name.");
  }
}

/** A job as it is sent. Throws if it needs a module. */
export function jobToSend(job: Job): Job {
  return relocate(job, RANDOM_MIND.here, RANDOM_MIND.sent, undefined);
}

/** Checks a job that was sent, and makes it ask this machine's model server: `baseUrl`, or that of the environment. */
export function admitJob(sent: unknown, baseUrl: string | undefined): Job {
  return relocate(parseSettings(jobSchema, sent, "job") as Job, RANDOM_MIND.sent, RANDOM_MIND.here, baseUrl);
}

function relocate(job: Job, from: string, to: string, baseUrl: string | undefined): Job {
  const move = (path: string, isCode: boolean): string => {
    if (!isCode) return "(read by the experiment)";
    if (path === from) return to;
    if (isAddress(path)) {
      throw new InputError("Cannot use a recommender's URL with --nats: workers call no address that is sent to them.");
    }
    throw new InputError(`Cannot use the module "${path}" with --nats: workers run no code that is sent to them.`);
  };
  const runs = job.runs.map((run) => {
    const scenario = mapPaths(run.scenario, move) as Scenario;
    return { ...run, scenario: { ...scenario, model: { ...scenario.model, baseUrl } } };
  });
  return { ...job, runs };
}
