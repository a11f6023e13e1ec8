import { conduct, type ExperimentOptions, worldSource } from "../../analysis/experiment/experiment.ts";
import { planExperiment } from "../../analysis/experiment/plan.ts";
import type { ExperimentResult } from "../../analysis/experiment/result.ts";
import { parseExperiment } from "../../analysis/experiment/settings.ts";
import { dateOf } from "../../world/calendar.ts";
import { InputError } from "../../world/errors.ts";
import { type Draft, resolvePaths } from "../../world/import/load_scenario.ts";
import type { Target } from "../../world/settings/intervention.ts";
import { parseScenario, type ScenarioInput } from "../../world/settings/scenario.ts";
import { DEFAULT_WEEKS, frameOf } from "./question_frame.ts";

/** Without `factors` and `prices`, the best price is searched for. */
export interface PriceQuestion extends Partial<Target> {
  /** To compare: 0.9 is 10% off. */
  factors?: number[];
  /** To compare, in the shop's money. */
  prices?: number[];
  seeds?: number;
}

/** What a price does to profit, or which does most. It holds for the scenario's `weeks`, and three more are followed. */
export async function price(
  scenario: ScenarioInput | Draft,
  { factors = [], prices = [], seeds, ...target }: PriceQuestion,
  options: ExperimentOptions = {},
): Promise<ExperimentResult> {
  const startedMs = performance.now();
  if (!target.all && !target.products?.length && !target.categories?.length) {
    throw new InputError("Say what to price: a product, a category or the whole shop.");
  }
  const given = resolvePaths(scenario, ".");
  const settings = parseScenario(given);
  const worldOf = worldSource(options);
  const { span } = (await worldOf(settings)).world.demand.market;
  const weeks = settings.weeks ?? given.rounds as number | undefined ?? DEFAULT_WEEKS;
  const { length, ending: timing } = frameOf(weeks, settings.from ?? (span && dateOf(span.end)));
  const arm = (price: object): object => ({ interventions: [{ ...timing, price: { ...target, ...price } }] });
  const arms = [
    ...factors.map((
      factor,
    ) => [`${factor < 1 ? "" : "+"}${Number((100 * factor - 100).toFixed(4))}%`, arm({ factor })]),
    ...prices.map((to) => [`at ${to}`, arm({ to })]),
  ];
  const experiment = parseExperiment({
    title: `The price of ${
      target.all ? "everything" : [target.products, target.categories].flat().filter(Boolean).join(", ")
    }`.slice(0, 200),
    base: { ...given, ...length },
    arms: Object.fromEntries(arms),
    bestPrice: arms.length ? undefined : { ...target, ...timing },
    seeds,
    // The interval covers the elasticity's error already.
    sensitivity: settings.assumptions.elasticity !== undefined,
  });
  return (await conduct(await planExperiment(experiment, worldOf, true), options, undefined, startedMs)).result;
}
