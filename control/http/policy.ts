import { existsSync, readdirSync, realpathSync, statSync } from "node:fs";
import { dirname, isAbsolute, join, resolve } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { type Experiment, parseExperiment } from "../../analysis/experiment/settings.ts";
import { WEEK_DAYS } from "../../world/calendar.ts";
import { InputError } from "../../world/errors.ts";
import { type Draft, mapPaths, mergeSettings } from "../../world/import/load_scenario.ts";
import { shownPlace } from "../../world/settings/describe_intervention.ts";
import { isAddress } from "../../world/settings/intervention.ts";
import { parseScenario, type Scenario, type Settings } from "../../world/settings/scenario.ts";
import { requireAllPrices } from "../../workers/models/budget.ts";
import { StoredBudget, TALLY_FILES } from "../../workers/models/stored_budget.ts";
import { DEFAULT_AGENTS } from "../../workers/prepare/prepare_world.ts";
import { BUILT_IN_SHOP } from "../installed_files.ts";
import { fileWithin } from "./allowed_files.ts";
import { scenariosOf } from "./experiment_scenarios.ts";
import { forbidden } from "./refusals.ts";

export const DEFAULT_MAX_AGENTS = 1_000_000;
/** Agents × rounds of one request, or about 2 GB of tables. */
export const MAX_TURNS = 100_000_000;
/** The operator's settings that mean nothing for another shop. */
const SHOP_SETTINGS = ["products", "orders", "prices", "from", "import"];
const MOST_FILES_LISTED = 200;
const DATA_FILE = /\.(csv|tsv|json|jsonl|parquet)(\.gz)?$/i;

/** What whoever starts the server decides, and no request can change. */
export interface OperatorOptions {
  /** Settings under every request's: the shop, the model and the budget. */
  settings?: Draft;
  /** Folders whose files a request may name. */
  data?: string[];
  maxAgents?: number;
  /** Whether pictures that a products file names by URL are fetched for the model. */
  fetchPictures?: boolean;
}

/** Where a product's picture may come from. */
export interface PictureSources {
  folders: string[];
  urls: boolean;
}

export interface Extent {
  /** How many such runs the request makes. */
  runs?: number;
  /** Whether, given no number of agents, it chooses one under the server's limits. */
  sizesItself?: boolean;
}

/** A run's length before its files are read. `assumedDays` stands in for a `daysPerRound` that they would settle. */
export function roundsOf({ rounds, weeks, daysPerRound }: Settings, assumedDays = WEEK_DAYS): number {
  return weeks ? Math.ceil(weeks * WEEK_DAYS / (daysPerRound ?? assumedDays)) : rounds;
}

export function isPaid({ mind }: Settings): boolean {
  return mind.kind !== "local";
}

/** Seeds are given as a count or a list. */
export function countOf(seeds: number | number[]): number {
  return Array.isArray(seeds) ? seeds.length : seeds;
}

/** Decides what a request may ask for. */
export class Policy {
  readonly operator: Settings;
  /** One budget for everything that this server does, so that neither more runs nor a restart mean more money. */
  readonly budget: StoredBudget;
  readonly pictures: PictureSources;
  readonly maxAgents: number;
  /** The settings that name the operator's shop. */
  readonly shop: Draft;
  readonly #settings: Draft;
  readonly #data: string[];

  /** @param folder Where the budget is kept. */
  constructor(options: OperatorOptions, folder: string) {
    const { settings = {}, data = [], maxAgents = DEFAULT_MAX_AGENTS, fetchPictures = false } = options;
    const entries = Object.entries(mergeSettings({}, settings));
    this.shop = Object.fromEntries(entries.filter(([key]) => SHOP_SETTINGS.includes(key)));
    this.#settings = Object.fromEntries(entries.filter(([key]) => !SHOP_SETTINGS.includes(key)));
    this.operator = parseScenario({ ...this.#settings, ...this.shop });
    this.#requirePrices();
    this.budget = new StoredBudget(this.operator.budget, join(folder, TALLY_FILES.shared));
    this.maxAgents = maxAgents;
    this.#data = data.map((folder) => {
      if (existsSync(folder) && statSync(folder).isDirectory()) return realpathSync(folder);
      throw new InputError(`Cannot serve the data in "${folder}": expected a folder.`);
    });
    const { products, orders, prices } = this.operator;
    const missing = [products, orders, prices].flat().find((file) => file !== undefined && !existsSync(file));
    if (missing) throw new InputError(`Cannot serve the shop in "${missing}": there is no such file.`);
    const shops = [products, orders].flat().flatMap((file) => file === undefined ? [] : dirname(realpathSync(file)));
    this.pictures = { folders: [realpathSync(BUILT_IN_SHOP), ...shops, ...this.#data], urls: fetchPictures };
  }

  /** A key in the environment is no consent to spend: the operator has to name a model or its server. */
  get hasModel(): boolean {
    return Boolean(this.operator.model.name ?? this.operator.model.baseUrl);
  }

  /** The tables at the top of the data folders and one level down, as a request would name them. */
  dataFiles(): string[] {
    const visible = (folder: string) =>
      readdirSync(folder, { withFileTypes: true }).filter(({ name }) => !name.startsWith("."));
    const names = this.#data.flatMap((folder) =>
      visible(folder).flatMap((entry) =>
        entry.isDirectory() ? visible(join(folder, entry.name)).map(({ name }) => `${entry.name}/${name}`) : entry.name
      )
    );
    return [...new Set(names)].filter((name) => DATA_FILE.test(name)).sort().slice(0, MOST_FILES_LISTED);
  }

  /** Part of a request's settings, with its files looked up. Throws for anything that is the operator's to say. */
  confine(request: Draft): Draft {
    const settings = mapPaths(request, (path, isCode) => {
      if (isAddress(path) && isCode) {
        if (path === this.operator.shop.recommender) return path;
        throw forbidden("A request cannot name a recommender's address: whoever starts the server does.");
      }
      if (isCode) throw forbidden(`A request cannot load the module ${JSON.stringify(path)}: use the command line.`);
      const [file] = this.#data.flatMap((folder) => fileWithin(this.#data, resolve(folder, path)) ?? []);
      if (file) return file;
      const advice = isAbsolute(path)
        ? " In a copy of what the command line made, remove such paths from the settings and choose the shop instead."
        : "";
      throw forbidden(
        `There is no file ${JSON.stringify(path)} in the folders that the server was given with --data.${advice}`,
      );
    });
    // Another name or other prices would defeat a money cap, and more or longer calls in flight would overshoot it.
    const reserved = Object.keys(settings.model ?? {}).find((key) => key !== "temperature");
    if (reserved) throw forbidden(`A request cannot set model.${reserved}: whoever starts the server does.`);
    for (const [unit, asked] of Object.entries(settings.budget ?? {})) {
      const cap = this.operator.budget[unit as "tokens" | "usd"];
      if (cap !== undefined && asked > cap) throw forbidden(`A request cannot raise budget.${unit} above ${cap}.`);
    }
    return settings;
  }

  /**
   * A request's scenario over a shop's settings and the operator's, ready to run.
   */
  admit(request: Draft, shop: Draft, { runs = 1, sizesItself = false }: Extent = {}): Draft {
    const own = this.confine(request);
    // A request that replaces one file keeps the others. One that replaces them all means another shop.
    const isAnother = (own.products ?? own.orders) && ["products", "orders"].every((key) => own[key] ?? !shop[key]);
    const settings = mergeSettings({ ...this.#settings, ...isAnother ? {} : shop }, own);
    const scenario = parseScenario(settings);
    if (sizesItself) scenario.agents ??= Math.min(DEFAULT_AGENTS, this.maxAgents);
    this.#requireRunnable(scenario, runs);
    return settings;
  }

  admitExperiment(request: Draft, shop: Draft): Experiment {
    const asked = parseExperiment(request, (path) => path);
    const arms = Object.entries(asked.arms).map(([name, arm]) => [name, this.confine(arm)]);
    const experiment = { ...asked, base: this.admit(asked.base, shop), arms: Object.fromEntries(arms) };
    const scenarios = scenariosOf(experiment);
    for (const scenario of scenarios) {
      this.#requireRunnable(scenario, countOf(asked.seeds) * (scenarios.length + +Boolean(asked.bestPrice)));
    }
    return experiment;
  }

  /** New caps for what has begun. They are stored, so one that could never be met is refused first. */
  requireCaps(budget?: Partial<Settings["budget"]>): void {
    this.confine({ budget });
    this.#requirePrices(budget);
  }

  /** Whatever the operator's own mind is, a request may choose one that calls the operator's models. */
  #requirePrices(caps?: Partial<Settings["budget"]>): void {
    const { mind, model, budget } = this.operator;
    requireAllPrices({ mind: { ...mind, kind: "llm" }, model, budget: { ...budget, ...caps } });
  }

  /** The model with which a stored run goes on. The run may have come from anywhere. */
  admitStored(scenario: Scenario): Pick<Settings, "model"> | undefined {
    const { operator } = this;
    mapPaths(scenario, (path, isCode) => {
      if (!isCode || path === operator.mind.module || path === operator.shop.recommender) return path;
      throw forbidden(
        `This run uses the module or address ${JSON.stringify(shownPlace(path))}: use the command line for it.`,
      );
    });
    this.#requireRunnable(scenario);
    return this.modelFor(scenario);
  }

  /** A cohort's model and prices would otherwise be a way round the operator's. */
  #requireOwnModels({ mind: { cohorts } }: Settings): void {
    const allowed = this.operator.mind.cohorts.map(({ model }) => model);
    const stray = cohorts.find(({ model }) => model && !allowed.some((own) => isDeepStrictEqual(own, model)));
    if (stray) {
      throw forbidden(`The cohort "${stray.name}" cannot have its own model: whoever starts the server names those.`);
    }
  }

  /** What to lay over a stored run's settings before its model is called. */
  modelFor(scenario: Scenario): Pick<Settings, "model"> | undefined {
    const { operator } = this;
    if (scenario.mind.kind === "local") return undefined;
    const { baseUrl, name } = scenario.model;
    this.#requireOwnModels(scenario);
    if (!this.hasModel || baseUrl !== operator.model.baseUrl || name !== operator.model.name) {
      throw forbidden("This run was made with another model than the server's: use the command line for it.");
    }
    return { model: { ...operator.model, temperature: scenario.model.temperature } };
  }

  #requireRunnable(settings: Settings, runs = 1): void {
    const { agents = DEFAULT_AGENTS, mind, weeks, daysPerRound } = settings;
    // Only the files tell whether a round is a week or a day, so the limit has to hold for days.
    const rounds = roundsOf(settings, 1);
    const count = (value: number): string => value.toLocaleString("en-US");
    if (agents > this.maxAgents) {
      throw forbidden(`Cannot run ${count(agents)} agents: this server's limit is ${count(this.maxAgents)}.`);
    }
    if (agents * rounds * runs > MAX_TURNS) {
      const advice = weeks && !daysPerRound ? " A round counts as a day unless daysPerRound is set." : "";
      throw forbidden(`Cannot play ${count(agents * rounds * runs)} turns: the limit is ${count(MAX_TURNS)}.${advice}`);
    }
    this.#requireOwnModels(settings);
    if (mind.kind !== "local" && !this.hasModel) {
      throw forbidden(`The ${mind.kind} mind needs a model: start the server with --model or --base-url.`);
    }
  }
}
