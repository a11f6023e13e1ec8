// The sentences with which an arm's result opens, for someone who runs the shop.
import { elasticityOf } from "../../actors/demand/elasticity.ts";
import type { World } from "../../actors/world.ts";
import { periodOf } from "../../world/calendar.ts";
import { describeIntervention, describeTiming } from "../../world/settings/describe_intervention.ts";
import { type Intervention, lastRoundOf } from "../../world/settings/intervention.ts";
import type { Scenario } from "../../world/settings/scenario.ts";
import { added, restingOn } from "./assumptions.ts";
import { targetsOf } from "./focus.ts";
import { ASSUMPTIONS, figure, moneyText, pricePointText, SOURCE_NAMES } from "./headline.ts";
import { untriedPrices } from "./real_shop.ts";
import type { Assumption, Effect, ExperimentResult, PriceCurve } from "./result.ts";

/** `docs/model.md` gives each study. The others are assumed. */
const BORROWED: Assumption[] = ["friends", "reviews", "badge", "counts", "position"];

/** An arm with what was found of it. */
export interface Case {
  arm: Scenario;
  control: Scenario;
  world: World;
  /** On profit or, without costs, on revenue; without prices, on purchases. */
  effect: Effect;
  sources: NonNullable<ExperimentResult["sources"]>;
  curve?: PriceCurve;
}

/** What an arm does, a sentence for each of its own interventions. */
export function actionsOf(arm: Scenario, control: Scenario, { products, currency }: World): string[] {
  const titles = Object.fromEntries(products.map(({ id, title }) => [id, title]));
  return added(arm, control).map((each) =>
    `${describeIntervention(each, { titles, currency })}, ${describeTiming(each, arm)}.`
  );
}

export function answerOf(found: Case): string[] {
  if (found.curve?.keep) return [bestOf(found)];
  return [
    found.curve && bestOf(found),
    changeOf(found),
    basisOf(found),
    datesOf(found),
    warningOf(found),
    splitOf(found),
    breakEvenOf(found),
  ]
    .filter((line) => typeof line === "string");
}

function amountText({ world: { currency }, effect }: Case, value: number, signed = false): string {
  return effect.metric === "purchases" ? figure(value, signed) : moneyText(value, currency, signed);
}

function bestOf({ curve, world }: Case): string {
  const { points, best, metric, keep } = curve!;
  const [least, found, most] = [points[0], points[best], points.at(-1)!].map((point) =>
    pricePointText(point, world.currency)
  );
  const edge = best === 0 || best === points.length - 1
    ? ` A ${best ? "higher" : "lower"} one may be better still.`
    : "";
  const covered = `Of the prices that your files cover${
    points[0].price ? "" : " for most of these sales"
  }, from ${least} to ${most}`;
  const gain = `${moneyText(points[best].gain, world.currency, true)} expected; playing it out adds chance`;
  const costs = metric === "revenue" ? " That is blind to what the goods cost you, since they have no costs." : "";
  const verdict = `${covered}, ${found} is the best for ${metric}`;
  return `${keep ? `Keep the price as it is. ${verdict}` : `${verdict} (${gain})`}.${edge}${costs}`;
}

function changeOf(found: Case): string {
  const { metric, verdict, difference, low, high, seeds } = found.effect;
  const period = periodOf(found.arm);
  const whose = found.arm.shop.realSize ? "the shop's" : "the simulated shop's";
  const subject = `${
    period ? `From ${period.from} to ${period.to}` : `Over ${found.arm.rounds} rounds`
  }, ${whose} ${metric}`;
  const verb = (stem: string): string => metric === "purchases" ? stem : `${stem}s`;
  if (verdict === "same") {
    return `${subject} ${verb("show")} no change among these ${figure(found.arm.agents)} agents, in ${seeds} seeds. ` +
      "A run of that size can miss a real change: try more agents.";
  }
  if (verdict === "unclear") {
    return `${subject} may rise or fall: the best guess is ${amountText(found, difference, true)} ` +
      `(${figure(low, true)} to ${figure(high, true)}).`;
  }
  const [least, most] = (difference > 0 ? [low, high] : [-high, -low]).map((value) => figure(value));
  return `${subject} ${verb(difference > 0 ? "rise" : "fall")} by ${
    amountText(found, Math.abs(difference))
  } (${least} to ${most}).`;
}

function basisOf({ arm, control, world, world: { demand }, effect }: Case): string | undefined {
  if (effect.verdict === "same") return;
  if (arm.mind.module) return "That rests on a mind of your own.";
  if (arm.mind.kind !== "local") {
    return "That rests on a language model's answers, which are assumed to be like your customers'.";
  }
  const own = added(arm, control);
  const measured = world.invented ? "measured in the built-in shop's invented orders" : "measured in your orders";
  const bases = restingOn(arm, control).map((name): [string, string] => {
    if (name !== "elasticity") {
      return [ASSUMPTIONS[name], BORROWED.includes(name) ? "borrowed from published studies" : "assumed"];
    }
    const isMeasured = elasticityOf(demand).source === "measured";
    const source = isMeasured ? measured : "borrowed from published studies";
    return ["the response to price", arm.assumptions.elasticity === undefined ? source : "assumed"];
  });
  const launched = targetsOf(world, own.filter(({ launch }) => launch));
  if (launched.some((product) => demand.launches.level[product] > 0)) {
    const { size, past } = demand.launches;
    bases.push(["the sales of similar products", measured]);
    bases.push(
      size.source === "measured"
        ? [`those of ${past} past launches`, measured]
        : ["the share of those that a launch gets", "assumed"],
    );
  }
  if (own.some(({ withdraw, restore, stock }) => withdraw ?? restore ?? stock)) {
    bases.push([
      "what shoppers take instead",
      demand.market.estimates.kindRivals.source === "measured" ? measured : "borrowed from published studies",
    ]);
  }
  if (own.some(({ discount, bundle }) => bundle ?? discount?.minOrder)) {
    bases.push(["how shoppers meet the offer's condition", "assumed"]);
  }
  if (bases.length === 0 || restingOn(arm, control).includes("satisfaction")) {
    bases.push(["how much shoppers buy unplanned, from pages and tips", "borrowed from published studies"]);
  }
  const list = new Intl.ListFormat("en-GB");
  const clauses = Array.from(
    Map.groupBy(bases, ([, source]) => source),
    ([source, named]) => `${list.format(named.map(([name]) => name))}, ${source}`,
  );
  return `That rests on ${clauses.join("; and on ")}.`;
}

function datesOf({ arm, control }: Case): string | undefined {
  if (
    arm.from === control.from && arm.rounds * (arm.daysPerRound ?? 1) === control.rounds * (control.daysPerRound ?? 1)
  ) return;
  return "The control covers another stretch of time, and that is part of the difference.";
}

function warningOf({ arm, control, world }: Case): string | undefined {
  const untried = untriedPrices(arm, control, world);
  if (untried === 0) return;
  return `For ${
    untried === 1 ? "one product" : `${untried} products`
  } this price is outside all that your files show, ` +
    "so the answer goes beyond the evidence.";
}

/** How many paid streams an intervention holds within the run. */
function streamsOf(intervention: Intervention, { rounds }: Scenario): number {
  if (!intervention.campaign) return 0;
  const { streamers, every = 1 } = intervention.campaign;
  const times = Math.ceil((Math.min(rounds, lastRoundOf(intervention)) - intervention.round + 1) / every);
  return times * (typeof streamers === "number" ? streamers : new Set(streamers).size);
}

function campaignOf({ arm, control }: Case): { streams: number; fees: number } {
  return added(arm, control).reduce(({ streams, fees }, each) => (
    { streams: streams + streamsOf(each, arm), fees: fees + streamsOf(each, arm) * (each.campaign?.fee ?? 0) }
  ), { streams: 0, fees: 0 });
}

function splitOf(found: Case): string | undefined {
  const parts = found.sources.filter(({ metric, verdict }) => metric === found.effect.metric && verdict !== "same")
    .map(({ source, difference }) => `${SOURCE_NAMES[source]} ${figure(difference, true)}`);
  const { fees } = campaignOf(found);
  if (fees > 0 && found.effect.metric === "profit") parts.push(`streamers' fees ${figure(-fees, true)}`);
  return parts.length > 1
    ? `Where the change comes from${
      found.world.currency && found.effect.metric !== "purchases" ? `, in ${found.world.currency}` : ""
    }: ${parts.join(", ")}.`
    : undefined;
}

function breakEvenOf(found: Case): string | undefined {
  const { streams, fees } = campaignOf(found);
  const { metric, difference, low, high } = found.effect;
  if (found.effect.verdict === "same") return;
  // Beside other changes, the campaign's own part is not known.
  if (streams === 0 || metric === "purchases" || added(found.arm, found.control).some(({ campaign }) => !campaign)) {
    return;
  }
  const [each, least, most] = [difference, low, high].map((value) =>
    (value + (metric === "profit" ? fees : 0)) / streams
  );
  const amount = `${amountText(found, each)} a stream (${figure(least)} to ${figure(most)})`;
  if (each <= 0) return `Even with no fee, the campaign ${most < 0 ? "would" : "may"} not pay: it brings ${amount}.`;
  return metric === "profit"
    ? `The campaign breaks even at a fee of ${amount}.`
    : `The campaign brings ${amount}. Without costs, the break-even fee is your margin on that.`;
}
