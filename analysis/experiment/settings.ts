import { dirname, resolve } from "node:path";
import { z } from "zod";
import { InputError } from "../../world/errors.ts";
import { type Draft, mapPaths, mergeSettings, readSettingsFile } from "../../world/import/load_scenario.ts";
import { assumptionSettings } from "../../world/settings/assumptions.ts";
import { shownPlace } from "../../world/settings/describe_intervention.ts";
import { interventionSettings, isAddress, target } from "../../world/settings/intervention.ts";
import { parseSettings } from "../../world/settings/parse_settings.ts";

export const CONTROL = "control";
export const BEST_PRICE = "best price";
const MAX_ARMS = 500;
const MAX_SEEDS = 10_000;

const draft = z.record(z.string(), z.unknown());
const sqlByName = z.record(z.string().regex(/^[a-z]\w{0,59}$/i), z.string().min(1).max(20_000), {
  error: (issue) => issue.code === "invalid_key" ? "expected a name of letters, digits and _" : undefined,
});
const range = z.tuple([z.number().min(0).max(10), z.number().min(0).max(10)])
  .refine(([low, high]) => low < high, "expected [low, high]").optional();

const { round, until, from, to } = interventionSettings.shape;

const grid = z.record(
  z.string(),
  z.union([z.array(z.unknown()).min(1), z.record(z.string(), draft.nullable())], {
    error: "expected a list of values, or named sets of settings",
  }),
).describe("An arm for each combination. An axis is a setting with a list of values, or named sets of settings.");

/** What an arm may say besides a scenario's settings. */
export const armOptions = z.object({
  grid: grid.optional(),
  perturb: z.enum(["swap-gender", "swap-age", "shuffle-personas", "no-history"]).optional().describe(
    "The control's agents with their gender swapped, their age mirrored about 45, their tastes dealt out anew, or no knowledge of what has sold.",
  ),
  independent: z.boolean().optional().describe("Shares no round and no model answer with another arm."),
});

export const experimentSettings = z.strictObject({
  title: z.string().max(200).default("Experiment"),
  base: draft.default({}).describe("A scenario. Alone, it is the control."),
  arms: z.record(z.string().min(1).max(200), armOptions.loose().nullable()).default({}).describe(
    "By name, the settings that each arm lays over the base. Its interventions add to the base's.",
  ),
  grid: grid.optional(),
  bestPrice: z.strictObject({ ...target, round, until, from, to }).partial().optional().describe(
    "Adds an arm at the price that is expected to earn most for these products, of those that the files cover.",
  ),
  seeds: z.union([z.int().min(2).max(MAX_SEEDS), z.array(z.int().min(0)).min(2).max(MAX_SEEDS)], {
    error: `expected 2 to ${MAX_SEEDS} seeds, as a count or a list`,
  }).default(10).describe("How many seeds, counting up from the base's, or a list of them."),
  metrics: sqlByName.default({}).describe("More metrics: each a SELECT that gives one number for a run."),
  tables: sqlByName.default({}).describe("SELECTs whose rows are gathered from every run into a CSV file."),
  sensitivity: z.union([
    z.boolean(),
    z.partialRecord(assumptionSettings.keyof(), range),
  ])
    .default(true).describe(
      "Repeats an arm at half and twice each assumption that it rests on. `false`, or your own [low, high] of each.",
    ),
  keep: z.enum(["none", "first", "all"]).optional().describe(
    "Whose run folders to keep: by default the first seed's, and all where a model was paid.",
  ),
});

/** An experiment as users write it. */
export type ExperimentInput = z.input<typeof experimentSettings>;
/** An experiment with its defaults filled in and its grids written out as arms. */
export type Experiment = Omit<z.output<typeof experimentSettings>, "grid" | "arms"> & { arms: Record<string, Draft> };

/**
 * Checks an experiment's outline and writes out its grids. `changePath` is applied to every setting that names a file,
 * as by `mapPaths`; by default it makes the path absolute.
 */
export function parseExperiment(
  input: unknown,
  changePath: (path: string, isCode: boolean) => string = (path) => resolve(path),
): Experiment {
  const { grid, ...settings } = parseSettings(experimentSettings, input, "experiment");
  let count = 0;
  const arms = [
    ...Object.entries(settings.arms).flatMap(([name, arm]) => {
      const { grid, ...own } = arm ?? {};
      const cells = cellsOf(name, own, grid ?? {});
      // Many arms, each with a grid, would take minutes to write out and compare.
      requireFewArms(count += cells.length);
      return cells;
    }),
    // A cell that changes nothing is the control itself.
    ...cellsOf("", {}, grid ?? {}).filter(([, arm]) => Object.keys(arm).length > 0),
  ];
  const names = [CONTROL, ...settings.bestPrice ? [BEST_PRICE] : [], ...arms.map(([name]) => name)];
  const twice = names.find((name, index) => names.indexOf(name) < index);
  if (twice) {
    throw new InputError(`Cannot name an arm ${JSON.stringify(twice)}: the base or another arm has that name.`);
  }
  if (names.length === 1) {
    throw new InputError("The experiment has nothing to compare: expected `arms`, a `grid` or a `bestPrice`.");
  }
  requireFewArms(arms.length);
  if (Array.isArray(settings.seeds) && new Set(settings.seeds).size < settings.seeds.length) {
    throw new InputError("The experiment lists a seed twice: expected different seeds.");
  }
  return {
    ...settings,
    base: mapPaths(settings.base, changePath),
    arms: Object.fromEntries(arms.map(([name, arm]) => [name, mapPaths(arm, changePath)])),
  };
}

/** Reads an experiment file. Its paths are relative to it. */
export function loadExperiment(path: string): Experiment {
  return parseExperiment(readSettingsFile(path, "experiment"), (file) => resolve(dirname(path), file));
}

/** Like `mergeSettings`, but interventions add up. */
export function layOver(base: Draft, over: Draft): Draft {
  const lists = [base.interventions, over.interventions];
  return { ...mergeSettings(base, over), ...lists.every(Array.isArray) && { interventions: lists.flat() } };
}

function cellsOf(name: string, arm: Draft, axes: z.output<typeof grid>): [string, Draft][] {
  let cells: [string[], Draft][] = [[[], arm]];
  for (const [axis, levels] of Object.entries(axes)) {
    if (Object.keys(levels).length === 0) throw new InputError(`Cannot vary "${axis}": expected at least one value.`);
    requireFewArms(cells.length * Object.keys(levels).length);
    cells = cells.flatMap(([labels, cell]) =>
      Object.entries(levels).map(([level, value]): [string[], Draft] =>
        Array.isArray(levels)
          ? [[...labels, labelOf(axis, value)], withValue(cell, axis, value)]
          : [[...labels, `${axis}=${level}`], layOver(cell, (value ?? {}) as Draft)]
      )
    );
  }
  return cells.map(([labels, cell]) => [[name, labels.join(", ")].filter(Boolean).join(" "), cell]);
}

const WITHIN_INTERVENTION = /^interventions\.(\d+)\.(.+)$/;

function labelOf(axis: string, value: unknown): string {
  return `${WITHIN_INTERVENTION.exec(axis)?.[2] ?? axis}=${
    typeof value === "object" ? JSON.stringify(value) : isAddress(`${value}`) ? shownPlace(`${value}`) : value
  }`;
}

function withValue(arm: Draft, axis: string, value: unknown): Draft {
  const [, index, key] = WITHIN_INTERVENTION.exec(axis) ?? [];
  if (key === undefined) return layOver(arm, { [axis]: value });
  const { interventions } = arm;
  if (!Array.isArray(interventions) || !interventions[Number(index)]) {
    throw new InputError(`Cannot vary "${axis}": expected this grid inside an arm that has such an intervention.`);
  }
  return {
    ...arm,
    interventions: interventions.with(Number(index), mergeSettings(interventions[Number(index)], { [key]: value })),
  };
}

function requireFewArms(arms: number): void {
  if (arms > MAX_ARMS) throw new InputError(`Cannot compare ${arms} arms: expected at most ${MAX_ARMS}.`);
}
