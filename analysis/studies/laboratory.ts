import { join } from "node:path";
import { fileURLToPath } from "node:url";
import type { ModelAnswer, ModelRequest } from "../../actors/minds/model.ts";
import type { World } from "../../actors/world.ts";
import { StopError } from "../../world/errors.ts";
import { type Draft, mergeSettings } from "../../world/import/load_scenario.ts";
import { modelsOf } from "../../world/settings/cohorts.ts";
import type { ModelSettings } from "../../world/settings/model.ts";
import { parseScenario, type Scenario } from "../../world/settings/scenario.ts";
import { requirePrices } from "../../workers/models/budget.ts";
import { StoredBudget } from "../../workers/models/stored_budget.ts";
import { ModelServices } from "../../workers/run/model_services.ts";
import { completeScenario } from "../../workers/prepare/prepare_world.ts";
import type { Observation } from "../experiment/conclude.ts";
import { conduct, type ExperimentOptions, worldSource } from "../experiment/experiment.ts";
import { fingerprintOf } from "../experiment/folder.ts";
import { planExperiment } from "../experiment/plan.ts";
import type { ExperimentResult } from "../experiment/result.ts";
import { type Experiment, layOver, loadExperiment } from "../experiment/settings.ts";
import type { Limited } from "../forecast/size_limit.ts";
import type { StudySettings } from "./settings.ts";

/** A finished experiment. */
export interface Trial {
  result: ExperimentResult;
  /** The control, then the arms. */
  arms: string[];
  /** An arm's runs at the scenario's own assumptions, in the order of the seeds. */
  runsOf(arm: string): Observation[];
}

/** What a study works with: its experiment file under the user's settings, the shop, and one budget. */
export class Laboratory {
  readonly results: ExperimentResult[] = [];
  readonly budget: StoredBudget;
  /** All that the study may ask. */
  readonly models: ModelSettings[];

  private constructor(
    readonly settings: StudySettings,
    readonly options: ExperimentOptions & Limited & { out: string },
    readonly experiment: Experiment,
    readonly scenario: Scenario,
    readonly world: World,
    private readonly worldOf: ReturnType<typeof worldSource>,
  ) {
    const judges = settings.judge
      ? [parseScenario(mergeSettings(scenario, { "model.name": settings.judge })).model]
      : [];
    this.models = [...modelsOf(scenario), ...judges];
    for (const judge of judges) requirePrices(judge, scenario.budget);
    this.budget = StoredBudget.open(scenario.budget, options.out);
  }

  static async open(settings: StudySettings, options: Laboratory["options"]): Promise<Laboratory> {
    const file = loadExperiment(fileURLToPath(new URL(`./${settings.study}.yaml`, import.meta.url)));
    const { seeds = file.seeds, keep, sensitivity } = settings;
    const worldOf = worldSource(options);
    const { world } = await worldOf(parseScenario(settings.base));
    const named = withProduct(file, world, settings.product);
    // The user's own network decides the number of agents.
    const base = layOver({ ...named.base, agents: world.network?.agents ?? named.base.agents }, settings.base);
    const experiment = { ...named, base, seeds, keep, sensitivity: sensitivity && file.sensitivity };
    return new Laboratory(settings, options, experiment, completeScenario(parseScenario(base), world), world, worldOf);
  }

  get hasModel(): boolean {
    return this.scenario.mind.kind !== "local";
  }

  /** Runs the study's experiment into a folder of this name. With `world`, that stands for the shop's files. */
  async run(name: string, changes: Partial<Experiment> = {}, world?: World): Promise<Trial> {
    const experiment = {
      ...this.experiment,
      ...changes,
      base: mergeSettings(this.experiment.base, changes.base ?? {}),
    };
    const given = world &&
      { world, key: fingerprintOf([world.products, world.orders, world.demand.customers.meanRate]) };
    const plan = await planExperiment(experiment, given ? () => Promise.resolve(given) : this.worldOf);
    const { result, observations } = await conduct(
      plan,
      { ...this.options, out: join(this.options.out, name) },
      this.budget,
    );
    if (result.status !== "done") throw new StopError(result.reason);
    this.results.push(result);
    const runsOf = (arm: string): Observation[] => observations.filter((run) => run.arm === arm && !run.varied);
    return { result, arms: plan.arms.map(({ arm }) => arm), runsOf };
  }

  /** Puts questions to the model with no agent between. They are journaled, so a resumed study pays for none twice. */
  async ask(
    requests: Pick<ModelRequest, "purpose" | "system" | "user" | "fields">[],
    changes: Draft = {},
  ): Promise<(ModelAnswer | null)[]> {
    const scenario = parseScenario(mergeSettings(this.scenario, { ...changes, mind: "llm" })) as Scenario;
    const { out, signal } = this.options;
    // An answer is kept under its question alone, so each model needs a journal of its own.
    const folder = join(out, `asked-${fingerprintOf(scenario.model.name)}`);
    const services = await ModelServices.open(folder, scenario, this.world, {
      ...this.options,
      sharedBudget: this.budget,
    });
    const stop = (): void => services.gateway!.stop("It was asked to stop.");
    signal?.addEventListener("abort", stop);
    try {
      return await Promise.all(
        requests.map((request) => services.ask({ ...request, round: 0, agent: 0, sequence: 0 })),
      );
    } finally {
      signal?.removeEventListener("abort", stop);
      await services.close();
    }
  }
}

/** A study's file names its product as BEST_SELLER or SLOWEST_SELLER. The user's own choice replaces either. */
function withProduct(file: Experiment, world: World, chosen?: string): Experiment {
  const ranked = bySales(world);
  const products = new Map([["BEST_SELLER", ranked[0]], ["SLOWEST_SELLER", ranked.at(-1)]]);
  return JSON.parse(JSON.stringify(file), (_, value) => products.has(value) ? chosen ?? products.get(value) : value);
}

/** The ids of the products, by what sells now, most first. */
function bySales({ products, demand: { market: { level } } }: World): string[] {
  const selling = [...products.keys()].filter((product) => level[product] > 0);
  return selling.sort((a, b) => level[b] - level[a]).map((product) => products[product].id);
}
