import { titlesOf } from "../../analysis/tables/dashboard.ts";
import { openRun } from "../../analysis/tables/open_run.ts";
import { describeIntervention, type Naming } from "../../world/settings/describe_intervention.ts";
import { type Intervention, lastRoundOf } from "../../world/settings/intervention.ts";
import { readRun, RunWriter } from "../../workers/store/run_folder.ts";
import { conflict, notFound } from "./refusals.ts";

/** @param folder The run's, once it has begun. Until then, and where it is damaged, products go by their ids. */
export async function describeChanges(interventions: Intervention[], folder: string): Promise<string[]> {
  const naming = folder ? await namingOf(folder).catch(() => ({})) : {};
  return interventions.map((intervention) => describeIntervention(intervention, naming));
}

async function namingOf(folder: string): Promise<Naming> {
  using tables = await openRun(folder);
  return { titles: await titlesOf(tables), currency: tables.run.manifest.currency };
}

/**
 * Rewrites the scenario of a run at rest. The rounds that were played stay as they were, so it still replays.
 * @param plan Its interventions as JSON, as they were when `index` was given.
 */
export async function endIntervention(folder: string, index: number, plan: string): Promise<void> {
  const writer = await RunWriter.reopen(folder);
  try {
    const { scenario, scenario: { interventions }, manifest: { round, format } } = readRun(folder);
    if (format === 1) throw conflict("This run is of an earlier release: resume it first.");
    if (JSON.stringify(interventions) !== plan) {
      throw conflict("The run's interventions have just changed: look again.");
    }
    const intervention = interventions[index];
    if (!intervention) throw notFound(`There is no intervention ${index}: the run has ${interventions.length}.`);
    if (lastRoundOf(intervention) <= round) throw conflict("That intervention has ended already.");
    const hasBegun = intervention.round <= round;
    if (intervention.launch && !hasBegun) {
      throw conflict(
        "Cannot remove a launch, since the rounds so far were played without its products: withdraw them.",
      );
    }
    const ended = hasBegun ? [{ ...intervention, to: undefined, until: round }] : [];
    writer.saveScenario({ ...scenario, interventions: interventions.toSpliced(index, 1, ...ended) });
  } finally {
    writer.close();
  }
}
