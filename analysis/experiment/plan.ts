import { isDeepStrictEqual } from "node:util";
import type { World } from "../../actors/world.ts";
import { InputError } from "../../world/errors.ts";
import type { Draft } from "../../world/import/load_scenario.ts";
import { ACTIONS, type Intervention, targetOf } from "../../world/settings/intervention.ts";
import { findProducts, schedule } from "../../world/shop/interventions.ts";
import { buildNetwork } from "../../world/network.ts";
import { parseSettings } from "../../world/settings/parse_settings.ts";
import { parseScenario, type Settings } from "../../world/settings/scenario.ts";
import { sharedRounds } from "../../workers/run/branch.ts";
import { completeScenario } from "../../workers/prepare/prepare_world.ts";
import { added, type Variation, variationsOf } from "./assumptions.ts";
import type { Job, PlannedRun, Questions } from "./job.ts";
import { METRICS, RUN_COLUMNS } from "./measure.ts";
import { forRealShop } from "./real_shop.ts";
import { armOptions, CONTROL, type Experiment, layOver } from "./settings.ts";

const MAX_RUNS = 100_000;

type Arm = PlannedRun & { independent?: boolean };

/** All that an experiment will run. */
export interface Plan {
  experiment: Experiment;
  /** The control, then the arms, at the base's seed. */
  arms: Arm[];
  worlds: Map<string, World>;
  seeds: number[];
  questions: Questions;
  variations: Variation[];
  jobs: Job[];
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
  const base = parseScenario(experiment.base);
  const parsed = Object.entries<Draft>(experiment.arms).map(([arm, draft]) => parseArm(arm, draft, experiment.base));
  const worlds = new Map<string, World>();
  const arms: Arm[] = [];
  const loaded = [];
  for (const arm of [{ arm: CONTROL, settings: base }, ...parsed]) {
    loaded.push({ ...arm, ...await worldOf(arm.settings) });
  }
  // One arm's price plan may need rounds of a day. Then all have them, or a round would mean other dates in each.
  const shortest = Math.min(
    ...loaded.map(({ settings, world }) =>
      settings.daysPerRound ? Infinity : completeScenario(settings, world).daysPerRound ?? Infinity
    ),
  );
  for (const { settings, key, world, ...arm } of loaded) {
    worlds.set(key, world);
    if (world.demand.market.span) settings.daysPerRound ??= shortest;
    const name = `${arms.length}-${arm.arm.toLowerCase().replace(/[^a-z\d]+/g, "-").slice(0, 40)}`.replace(/-$/, "");
    const scenario = completeScenario(settings, world);
    const isReal = forShop && world.orders.product.length > 0 && scenario.shop.realSize !== false;
    arms.push({ ...arm, name, world: key, scenario: isReal ? forRealShop(scenario) : scenario });
  }
  const control = arms[0].scenario;
  for (const arm of arms) inArm(arm.arm, () => checkInterventions(arm, arms[0], worlds.get(arm.world)!));
  const idsIn = ({ world }: Arm, interventions: Intervention[]): string[] => {
    const { products } = worlds.get(world)!;
    return interventions.flatMap((each) => targetOf(each) ?? []).flatMap((target) => findProducts(products, target))
      .map((product) => products[product].id);
  };
  const ownTargets = arms.map((arm) => [...new Set(idsIn(arm, added(arm.scenario, control)))]);
  const targets = [...new Set(ownTargets.flat())];
  const armTargets = arms.flatMap(({ arm }, at) =>
    forShop && ownTargets[at].length > 0 && ownTargets[at].length < targets.length ? [{ arm, ids: ownTargets[at] }] : []
  );
  // A product that any arm launches is absent from all until then, or the arms would differ from the first round.
  const launched = arms.flatMap((arm) => idsIn(arm, arm.scenario.interventions.filter(({ launch }) => launch)));
  for (const { scenario: { shop }, world } of launched.length ? arms : []) {
    const known = new Set(worlds.get(world)!.products.map(({ id }) => id));
    shop.unreleased = [...new Set([...shop.unreleased, ...launched.filter((id) => known.has(id))])];
  }
  const { seeds: wanted, metrics, tables, sensitivity } = experiment;
  const seeds = Array.isArray(wanted) ? wanted : Array.from({ length: wanted }, (_, index) => control.seed + index);
  const variations = variationsOf(sensitivity, control, arms.slice(1), worlds.get(arms[0].world)!);
  const questions = { targets, metrics, tables, ...armTargets.length > 0 && { armTargets } };
  const plan = { experiment, arms, worlds, seeds, questions, variations };
  return { ...plan, jobs: jobsOf(plan) };
}

function parseArm(arm: string, draft: Draft, base: Draft): Pick<Arm, "arm" | "perturb" | "independent"> & {
  settings: Settings;
} {
  return inArm(arm, () => {
    const { perturb, independent, ...own } = draft;
    const common = ["seed", "budget"].find((key) => key in own);
    if (common) throw new InputError(`Cannot set \`${common}\`: all arms share the base's.`);
    const action = ACTIONS.find((key) => key in own);
    if (action) {
      throw new InputError(`Cannot set \`${action}\` here: expected \`interventions: [{ round: 1, ${action}: … }]\`.`);
    }
    const options = parseSettings(armOptions, { perturb, independent }, "arm");
    return { arm, ...options, settings: parseScenario(layOver(base, own)) };
  });
}

function checkInterventions({ scenario }: Arm, control: Arm, world: World): void {
  if (scenario.interventions.length === 0) return;
  const late = added(scenario, control.scenario).find(({ round }) => round > scenario.rounds);
  if (late) throw new InputError(`Cannot intervene in round ${late.round}: the run ends at round ${scenario.rounds}.`);
  const booked = scenario.interventions.some(({ campaign }) => campaign);
  const superstars = booked ? buildNetwork(scenario, world.network).superstars : new Int32Array();
  for (const intervention of scenario.interventions) schedule(intervention, scenario, world.products, superstars);
}

function inArm<T>(arm: string, check: () => T): T {
  try {
    return check();
  } catch (error) {
    if (arm === CONTROL || !(error instanceof InputError)) throw error;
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
        arms: arms.filter(({ arm }) => arm === CONTROL || names.includes(arm)),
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
  const oneModel = [a, b].every(({ scenario }) => scenario.mind.kind !== "local") &&
    isDeepStrictEqual(a.scenario.model, b.scenario.model);
  return rounds || (oneModel ? 0 : null);
}
