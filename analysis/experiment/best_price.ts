// The best price is searched for in the model's expected sales. An arm then plays it, like any other price.
import { Expectation, offersOf } from "../../actors/demand/market/expectation.ts";
import { sumOf } from "../../actors/demand/market/levels.ts";
import type { World } from "../../actors/world.ts";
import { InputError } from "../../world/errors.ts";
import type { Intervention } from "../../world/settings/intervention.ts";
import type { Scenario } from "../../world/settings/scenario.ts";
import { findProducts } from "../../world/shop/interventions.ts";
import { marginsOf } from "./doubt.ts";
import { moneyFor } from "./real_shop.ts";
import type { PriceCurve } from "./result.ts";
import { BEST_PRICE } from "./settings.ts";

/** Prices are tried at each whole percent, and the band is drawn at about so many of them. */
const BAND_POINTS = 8;
/** A narrower range of prices is rounding or a coupon, and no trial of another price. */
const LEAST_RANGE = 0.04;
/** Prices that differ by less than half a step of the search are the same. */
const SAME_PRICE = 0.005;

/** The intervention that stands for the best price until that is found. Its price is the regular one. */
export function trialOf({ products, categories, all, ...timing }: Record<string, unknown>): object {
  return { ...timing, price: { products, categories, all, factor: 1, of: "regular" } };
}

/** The prices, over the regular one, that the files show for the greater part of these products' sales. */
function evidenceFor(world: World, targets: number[]): [number, number] | undefined {
  const { market: { level, tried, regular } } = world.demand;
  const [lowest, highest] = [tried.lowest, tried.highest].map((own) => own.map((factor, at) => factor / regular[at]));
  const middle = (values: Float32Array): number => {
    let left = sumOf(varied.map((product) => level[product])) / 2;
    return values[varied.toSorted((a, b) => values[a] - values[b]).find((product) => (left -= level[product]) <= 0)!];
  };
  const varied = targets.filter((product) => highest[product] - lowest[product] >= LEAST_RANGE);
  return varied.length ? [middle(lowest), middle(highest)] : undefined;
}

/** The percent of their regular price at which the control sells these products, if it is one throughout the trial. */
function presentPercent(world: World, atRegular: Scenario, control: Scenario, targets: number[]): number | undefined {
  const trial = atRegular.interventions.at(-1)!;
  const [regular, present] = [atRegular, control].map((scenario) =>
    offersOf(world, scenario).slice(trial.round - 1, trial.until).flatMap(({ priceFactor }) =>
      targets.map((product) => priceFactor[product])
    )
  );
  const percent = Math.round(100 * present[0] / regular[0]);
  return present.every((own, at) => Math.abs(own / regular[at] - percent / 100) <= SAME_PRICE) ? percent : undefined;
}

/** Finds the best price for an arm whose last intervention is the trial, and gives the arm's scenario at that price. */
export function searchPrices(
  world: World,
  arm: Scenario,
  control: Scenario,
): { scenario: Scenario; curve: PriceCurve } {
  const { products, demand: { kinds: { kind }, lines: { usualMarkups }, market: { regular } } } = world;
  const trial = arm.interventions.at(-1) as Intervention & Required<Pick<Intervention, "price">>;
  const targets = findProducts(products, trial.price);
  if (arm.mind.kind !== "local" || arm.mind.module) {
    throw new InputError(
      "The best price is searched for with the local mind only. Ask another mind about given prices.",
    );
  }
  const { metric, costed } = moneyFor(world, targets);
  if (!metric) throw new InputError("Cannot search for the best price of products that have no price.");
  if (metric === "revenue" && costed > 0) {
    throw new InputError(
      `Cannot search for the best price: only ${costed} of these ${targets.length} products have a cost. Give the others one, or leave them out.`,
    );
  }
  // A product that has had one price only takes its response from its kind, and so the kind's evidence.
  const kinds = new Set(targets.map((product) => kind[product]));
  const range = evidenceFor(world, targets) ?? evidenceFor(world, [...kind.keys()].filter((at) => kinds.has(kind[at])));
  if (!range) {
    throw new InputError(
      "Cannot search for the best price: your files show too little change of price for these products and those like them. " +
        "Give a price calendar, or ask about one change of price.",
    );
  }
  const [least, most] = range.map((factor) => Math.round(100 * factor));
  const percents = Array.from({ length: most - least + 1 }, (_, at) => least + at);
  const tried = (percent: number): Scenario => (
    {
      ...arm,
      interventions: arm.interventions.with(-1, { ...trial, price: { ...trial.price, factor: percent / 100 } }),
    }
  );
  const present = presentPercent(world, tried(100), control, targets);
  const at = (percent: number): Scenario =>
    percent === present ? { ...arm, interventions: arm.interventions.slice(0, -1) } : tried(percent);
  const expectation = new Expectation(world);
  const earner = (scenario: Scenario) => {
    const play = expectation.of(scenario);
    return (model: Parameters<typeof play>[0]): number =>
      play(model).reduce((sum, round) => sum + sumOf(round[metric]), 0);
  };
  const usual = earner(control);
  const models = expectation.models(arm);
  const fitted = models.next().value!;
  const before = usual(fitted);
  const gains = percents.map((percent) => earner(at(percent))(fitted) - before);
  const best = gains.indexOf(Math.max(...gains));
  const step = Math.ceil(percents.length / BAND_POINTS);
  const shown = [...percents.keys()].filter((place) =>
    place === best || percents[place] === 100 || place === percents.length - 1 ||
    place % step === 0 &&
      [best, 100 - least, percents.length - 1].every((other) => Math.abs(other - place) > step / 2 || place === 0)
  );
  const earners = shown.map((place) => earner(at(percents[place])));
  const drawn = Array.from(models, (model) => {
    const before = usual(model);
    return earners.map((earn) => earn(model) - before);
  });
  const single = targets.length === 1
    ? products[targets[0]].priceCents! * usualMarkups[targets[0]] * regular[targets[0]]
    : undefined;
  const points = shown.map((place, column) => {
    const [below, above] = marginsOf(gains[place], drawn.map((row) => row[column]));
    const price = single && Math.round(single * percents[place] / 100) / 100;
    return {
      factor: percents[place] / 100,
      price,
      gain: gains[place],
      low: gains[place] - below,
      high: gains[place] + above,
    };
  });
  const keep = percents[best] === present;
  return { scenario: at(percents[best]), curve: { arm: BEST_PRICE, metric, points, best: shown.indexOf(best), keep } };
}
