import { join } from "node:path";
import type { FitSummary } from "../../actors/demand/summary.ts";
import { figureRows } from "../../analysis/validation/backtest/figure_rows.ts";
import {
  type Backtest,
  describeLaunches,
  type NextOrders,
  type PriceCuts,
  WEEK_KINDS,
} from "../../analysis/validation/backtest/result.ts";
import {
  type Concentration,
  type Copurchase,
  DECOYS,
  isScored,
  type Prediction,
  type Score,
  SETTINGS,
  type Unscored,
  type Validation,
  VALIDATION_FILE,
} from "../../analysis/validation/result.ts";
import { describeSpending, shortPath } from "./describe_run.ts";
import { columns, commandLine, count, percent } from "./terminal.ts";

/** The scorecard, for the terminal. */
export function describeValidation(validation: Validation): string {
  const { mind, shop, society } = validation;
  const folder = shortPath(validation.folder);
  const played = society && `${count(society.agents)} agents, seeded from half of the customers, made ` +
      `${count(society.purchases)} purchases in ${society.rounds} rounds. The other half is the real side below.`;
  return [
    `The ${mind} mind on ${count(shop.products)} products, ${count(shop.customers)} customers and ` +
    `${count(shop.purchases)} purchases`,
    section("Backtest", validation.backtest, describeBacktest),
    section("Purchase prediction", validation.prediction, describePrediction),
    played,
    section("Categories bought together", validation.copurchase, describeCopurchase),
    section("Concentration", validation.concentration, describeConcentration),
    ["local", "hybrid"].includes(mind) && describeFit(validation.fit),
    validation.notes?.join("\n"),
    describeSpending(validation.model),
    `Saved in ${join(folder, VALIDATION_FILE)}\nTry next:\n  ${commandLine("report", folder)}`,
  ].filter(Boolean).join("\n\n");
}

function section<Part extends object>(title: string, part: Part | Unscored, describe: (part: Part) => string): string {
  return isScored(part) ? `${title}: ${describe(part)}` : `${title}: no score\n  ${part.message}`;
}

function describeBacktest(backtest: Backtest): string {
  const { period, agents, methods, coveredPercent, unknownPercent, pricing } = backtest;
  const names = methods.map(({ method }) => method);
  return [
    `${period.from} to ${period.to}, forecast from the orders before by ${count(agents)} agents`,
    columns([["", "real", ...names], ...figureRows(backtest)]),
    `  The 90% intervals hold the real units in ${coveredPercent.toFixed(1)}% of product-weeks.`,
    unknownPercent > 0 &&
    `  WAPE leaves out the ${unknownPercent.toFixed(1)}% of real units that were of products not sold before.`,
    `  ${pricing}`,
    `\n${section("Price cuts", backtest.priceCuts, (cuts) => describePriceCuts(cuts, names))}`,
    backtest.launches && `\n${section("Launches", backtest.launches, describeLaunches)}`,
    `\n${section("Next orders", backtest.nextOrders, describeNextOrders)}`,
  ].filter(Boolean).join("\n");
}

function describePriceCuts({ kinds }: PriceCuts, methods: string[]): string {
  const rows = kinds.map((
    { kind, realUnits, ratios },
  ) => [WEEK_KINDS[kind], count(realUnits), ...ratios.map((ratio) => ratio.toFixed(2))]);
  return `forecast over real units, by kind of product-week\n${columns([["", "real units", ...methods], ...rows])}`;
}

function describeNextOrders({ customers, picks, methods }: NextOrders): string {
  return `percent of the top ${picks} products that ${count(customers)} returning customers bought in those weeks\n` +
    columns(methods.map(({ method, precision }) => [method, cell(precision)]));
}

function cell(score?: Score): string {
  return score ? `${score.percent.toFixed(1)} ±${((score.high - score.low) / 2).toFixed(1)}`.padStart(9) : "";
}

function describePrediction({ customers, methods }: Prediction): string {
  const names = [...SETTINGS.filter((setting) => methods[0].uniform[setting]), "average"] as const;
  const tables = DECOYS.map((decoys) =>
    columns([
      [`${decoys} decoys`, ...names.map((name) => name.padStart(9))],
      ...methods.map((scores) => [scores.method, ...names.map((name) => cell(scores[decoys][name]))]),
    ])
  );
  return `percent of ${count(customers)} customers' hidden purchases picked, with 95% intervals\n${
    tables.join("\n\n")
  }`;
}

function describeCopurchase({ categories, spearman, ceiling, floor }: Copurchase): string {
  const rows = Object.entries({ simulated: spearman, "other real customers": ceiling, "shuffled purchases": floor });
  return `rank correlation with real PMI, over pairs of the ${categories.length} largest\n` +
    columns(rows.map(([name, value]) => [name, value.toFixed(2)]));
}

function describeConcentration({ purchases, shares }: Concentration): string {
  const rows = shares.map(({ k, simulated, real }) => [`top ${k}`, percent(simulated), percent(real)]);
  return `best sellers' share of ${count(purchases)} purchases\n${columns([["", "simulated", "real"], ...rows])}`;
}

export function describeFit(
  { weights, estimates, linesPerOrder, newCustomersPerWeek, repeatShare, lacks }: FitSummary,
): string {
  const rows = Object.entries(estimates).map((
    [name, { value, error, source }],
  ) => [name, value.toFixed(2), error.toFixed(2), source]);
  return [
    `The shopper model (docs/model.md)\n${columns([["", "value", "error", ""], ...rows])}`,
    `  An order has ${linesPerOrder.toFixed(1)} lines, and ${percent(repeatShare)} of lines are repeats.` +
    (newCustomersPerWeek === null ? "" : ` ${Number(newCustomersPerWeek.toPrecision(2))} customers join in a week.`),
    ...lacks.map((sentence) => `  ${sentence}`),
    `\nThe weights of taste, in log-odds\n${
      columns(Object.entries(weights).map(([feature, weight]) => [feature, weight.toFixed(2)]))
    }`,
  ].join("\n");
}
