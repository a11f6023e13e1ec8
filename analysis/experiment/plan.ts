import { isDeepStrictEqual } from "node:util";
import type { World } from "../../actors/world.ts";
import { InputError } from "../../world/errors.ts";
import { type Draft, modelNameIn } from "../../world/import/load_scenario.ts";
import { ACTIONS } from "../../world/settings/intervention.ts";
import { schedule } from "../../world/shop/interventions.ts";
import { buildNetwork } from "../../world/network.ts";
import { beforeSwitchTo } from "../../world/settings/model.ts";
import { parseSettings } from "../../world/settings/parse_settings.ts";
import { parseScenario, type Scenario, type Settings } from "../../world/settings/scenario.ts";
import { requireAllPrices } from "../../workers/models/budget.ts";
import { sharedRounds } from "../../workers/run/branch.ts";
import { completeScenario } from "../../workers/prepare/prepare_world.ts";
import { added, type Variation, variationsOf } from "./assumptions.ts";
import { searchPrices, trialOf } from "./best_price.ts";
import { holdingBack, isSameRun, launchedBy, type Staged, stagePair } from "./controls.ts";
import { focusOf } from "./focus.ts";
import type { Focus, Job, PlannedRun, Questions } from "./job.ts";
import { METRICS, RUN_COLUMNS } from "./measure.ts";
import { forRealShop } from "./real_shop.ts";
import type { PriceCurve } from "./result.ts";
import { armOptions, BEST_PRICE, CONTROL, type Experiment, layOver } from "./settings.ts";

const MAX_RUNS = 100_000;

export type Arm = PlannedRun & {
  independent?: boolean;
  /** The name of the control that it is compared with. A control has none. */
  control?: string;
};

/** All that an experiment will run. */
export interface Plan {
  experiment: Experiment;
  /** The control, the arms, and then any further controls, at the base's seed. */
  arms: Arm[];
  worlds: Map<string, World>;
  seeds: number[];
  questions: Questions;
  variations: Variation[];
  jobs: Job[];
  curve?: PriceCurve;
}

export function comparedArms({ arms }: Pick<Plan, "arms">): Arm[] {
  return arms.filter(({ control }) => control !== undefined);
}

export function controlOf({ arms }: Pick<Plan, "arms">, { control }: Arm): Arm {
  return arms.find(({ arm }) => arm === control)!;
}

/** Gives the world of a scenario's files, and a key that is equal for equal data. */
export type WorldSource = (settings: Settings) => Promise<{ key: string; world: World }>;

/**
 * Checks every arm against its shop before anything is run or paid for.
 * @param forShop Whether figures are the real shop's, with each arm's own targets. A study's are of its society.
 */
export async function planExperiment(experiment: Experiment, worldOf: WorldSource, forShop = false): Promise<Plan> {
  const taken = [...METRICS.map(({ name }) => name), ...RUN_COLUMNS].find((name) => name in experiment.metrics);
  if (taken) throw new InputError(`Cannot name a metric "${taken}": it is built in.`);
  const worlds = new Map<string, World>();
  const { arms, curve } = await stageArms(experiment, forShop, async (settings) => {
    const source = await worldOf(settings);
    worlds.set(source.key, source.world);
    return source;
  });
  for (const key of worlds.keys()) if (!arms.some(({ world }) => world === key)) worlds.delete(key);
  const focuses = comparedArms({ arms }).map((arm): Focus => ({
    arm: arm.arm,
    control: arm.control!,
    ...focusOf(worlds.get(arm.world)!, added(arm.scenario, controlOf({ arms }, arm).scenario)),
  }));
  const targets = [...new Set(focuses.flatMap(({ targets }) => targets))];
  const [{ scenario: control, world }] = arms;
  const { seeds: wanted, metrics, tables, sensitivity } = experiment;
  const seeds = Array.isArray(wanted) ? wanted : Array.from({ length: wanted }, (_, index) => control.seed + index);
  const variations = variationsOf(sensitivity, control, comparedArms({ arms }), worlds.get(world)!);
  const questions = { targets, metrics, tables, ...forShop && { focuses } };
  const plan = { experiment, arms, worlds, seeds, questions, variations, curve };
  return { ...plan, jobs: jobsOf(plan) };
}

async function stageArms(
  experiment: Experiment,
  forShop: boolean,
  worldOf: WorldSource,
): Promise<Pick<Plan, "arms" | "curve">> {
  const { bestPrice } = experiment;
  let base = parseScenario(experiment.base);
  requireAllPrices(base);
  const drafts = { ...experiment.arms, ...bestPrice && { [BEST_PRICE]: { interventions: [trialOf(bestPrice)] } } };
  let parsed = await Promise.all(
    Object.entries<Draft>(drafts).map(([arm, draft]) => inArm(arm, () => parseArm(arm, draft, experiment.base))),
  );
  // Orders tell no gender or age, so there is none to swap unless they are drawn.
  if (!base.personas && parsed.some(({ perturb }) => perturb?.startsWith("swap"))) {
    for (const { mind } of [base, ...parsed.map(({ settings }) => settings)]) mind.inventDemographics = true;
  }
  if (!forShop) {
    // A study has one control, so what any arm launches is off sale in all.
    const launched: string[] = [];
    for (const { settings } of parsed) {
      launched.push(...launchedBy(settings.interventions, (await worldOf(settings)).world));
    }
    base = holdingBack(base, launched);
    parsed = parsed.map((arm) => ({ ...arm, settings: holdingBack(arm.settings, launched) }));
  }
  const sized = async ({ scenario, world }: Staged): Promise<Staged> => {
    const hasOrders = (await worldOf(scenario)).world.orders.product.length > 0;
    return {
      world,
      scenario: forShop && hasOrders && scenario.shop.realSize !== false ? forRealShop(scenario) : scenario,
    };
  };
  // Checked first, so that a fault of the base's is not blamed on an arm.
  const { world: ofBase, key } = await worldOf(base);
  const usual = completeScenario(base, ofBase);
  checkInterventions(usual, usual, ofBase);
  const pairs: (Omit<Arm, "name" | "control"> & { control: Staged })[] = [];
  let curve: PriceCurve | undefined;
  for (const { settings, ...arm } of parsed) {
    await inArm(arm.arm, async () => {
      const [own, control] = await Promise.all((await stagePair(settings, base, worldOf, forShop)).map(sized));
      const { world } = await worldOf(own.scenario);
      checkInterventions(own.scenario, control.scenario, world);
      const best = bestPrice && arm.arm === BEST_PRICE
        ? searchPrices(world, own.scenario, control.scenario)
        : undefined;
      pairs.push({ ...arm, ...own, scenario: best?.scenario ?? own.scenario, control });
      curve ??= best?.curve;
    });
  }
  // The base is the control, unless every arm needs another.
  const plain = await sized({ scenario: usual, world: key });
  const controls = [{
    ...pairs.find(({ control }) => isSameRun(control, plain))?.control ?? pairs[0].control,
    arm: CONTROL,
  }];
  const arms = pairs.map(({ control, ...arm }) => {
    if (!controls.some((other) => isSameRun(other, control))) {
      controls.push({ ...control, arm: `${CONTROL} for ${arm.arm}` });
    }
    return { ...arm, control: controls.find((other) => isSameRun(other, control))!.arm };
  });
  const nameOf = (arm: string, at: number): string =>
    `${at}-${arm.toLowerCase().replace(/[^a-z\d]+/g, "-").slice(0, 40)}`.replace(/-$/, "");
  return {
    arms: [controls[0], ...arms, ...controls.slice(1)].map((arm, at) => ({ ...arm, name: nameOf(arm.arm, at) })),
    curve,
  };
}

function parseArm(arm: string, draft: Draft, base: Draft): Pick<Arm, "arm" | "perturb" | "independent"> & {
  settings: Settings;
} {
  const { perturb, independent, ...own } = draft;
  const common = ["seed", "budget"].find((key) => key in own);
  if (common) throw new InputError(`Cannot set \`${common}\`: all arms share the base's.`);
  const action = ACTIONS.find((key) => key in own);
  if (action) {
    throw new InputError(`Cannot set \`${action}\` here: expected \`interventions: [{ round: 1, ${action}: … }]\`.`);
  }
  const options = parseSettings(armOptions, { perturb, independent }, "arm");
  const settings = parseScenario(layOver(beforeSwitchTo(base, modelNameIn(own)), own));
  requireAllPrices(settings);
  return { arm, ...options, settings: showingAnew(settings, parseScenario(base)) };
}

/** `shop.shows` is what the shop has been showing, whose effect is in its past sales. An arm's own is a change from that. */
function showingAnew(arm: Settings, { shop: { shows }, interventions: shared }: Settings): Settings {
  const changes = Object.entries(arm.shop.shows).filter(([name, own]) => own !== shows[name as keyof typeof shows]);
  if (changes.length === 0) return arm;
  const interventions = arm.interventions.toSpliced(shared.length, 0, { round: 1, show: Object.fromEntries(changes) });
  return { ...arm, shop: { ...arm.shop, shows }, interventions };
}

function checkInterventions(scenario: Scenario, control: Scenario, world: World): void {
  if (scenario.interventions.length === 0) return;
  const late = added(scenario, control).find(({ round }) => round > scenario.rounds);
  if (late) throw new InputError(`Cannot intervene in round ${late.round}: the run ends at round ${scenario.rounds}.`);
  const booked = scenario.interventions.some(({ campaign }) => campaign);
  const superstars = booked ? buildNetwork(scenario, world.network).superstars : new Int32Array();
  for (const intervention of scenario.interventions) schedule(intervention, scenario, world, superstars);
}

async function inArm<T>(arm: string, check: () => T): Promise<Awaited<T>> {
  try {
    return await check();
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    throw new InputError(`In the arm ${JSON.stringify(arm)}: ${error.message}`);
  }
}

/** The scenario's own assumptions come first, so that a stopped experiment has as much of its answer as it can. */
function jobsOf({ experiment, arms, seeds, questions, variations }: Omit<Plan, "jobs">): Job[] {
  const levels = [
    { varied: undefined, arms },
    ...variations.flatMap(({ assumption, values, arms: names }) =>
      values.map((value) => ({
        varied: { assumption, value },
        arms: arms.filter(({ arm }) =>
          arms.some((other) => names.includes(other.arm) && [other.arm, other.control].includes(arm))
        ),
      }))
    ),
  ];
  const runs = seeds.length * levels.reduce((sum, { arms }) => sum + arms.length, 0);
  if (runs > MAX_RUNS) {
    throw new InputError(`Cannot make ${runs} runs in one experiment: expected at most ${MAX_RUNS}.`);
  }
  const keep = experiment.keep ?? (arms.some(({ scenario }) => scenario.mind.kind !== "local") ? "all" : "first");
  return levels.flatMap(({ varied, arms }) => {
    const families = familiesOf(arms);
    return seeds.flatMap((seed) =>
      families.map((family): Job => ({
        id: `${seedFolder({ seed, varied })}-${family[0].name}`,
        seed,
        varied,
        runs: family.map(({ scenario, ...run }) => {
          const assumptions = { ...scenario.assumptions, ...varied && { [varied.assumption]: varied.value } };
          return { ...run, scenario: { ...scenario, seed, assumptions } };
        }),
        questions,
        keep: keep === "all" || (keep === "first" && seed === seeds[0] && !varied),
      }))
    );
  });
}

export function seedFolder({ seed, varied }: Pick<Job, "seed" | "varied">): string {
  return `seed-${seed}${varied ? `-${varied.assumption}-${varied.value}` : ""}`;
}

/** Each arm descends from the earlier one with which it shares the most. One that shares nothing founds a family. */
function familiesOf(arms: Arm[]): PlannedRun[][] {
  const families: Arm[][] = [];
  for (const arm of arms) {
    let best: { family: Arm[]; index: number; sharedRounds: number } | undefined;
    for (const family of families) {
      family.forEach((other, index) => {
        const rounds = kinship(arm, other);
        if (rounds !== null && rounds > (best?.sharedRounds ?? -1)) best = { family, index, sharedRounds: rounds };
      });
    }
    if (best) best.family.push({ ...arm, parent: { index: best.index, sharedRounds: best.sharedRounds } });
    else families.push([arm]);
  }
  return families;
}

/** The rounds that two arms share; 0 if they can share only a model's answers, and null if nothing. */
function kinship(a: Arm, b: Arm): number | null {
  if (a.independent || b.independent || a.world !== b.world) return null;
  const rounds = a.perturb === b.perturb ? sharedRounds(a.scenario, b.scenario) : null;
  // A cohort's own model is part of each of its questions, so only the scenario's has to be the same.
  const oneModel = [a, b].every(({ scenario }) => scenario.mind.kind !== "local") &&
    isDeepStrictEqual(a.scenario.model, b.scenario.model);
  return rounds || (oneModel ? 0 : null);
}
