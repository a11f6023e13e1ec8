import { mindName } from "../../world/settings/mind.ts";
import type { World } from "../../actors/world.ts";
import type { Scenario } from "../../world/settings/scenario.ts";
import { findValidation } from "../validation/record.ts";
import { answerOf } from "./answer.ts";
import { added, flipsOf } from "./assumptions.ts";
import { Comparisons } from "./comparisons.ts";
import { figure, headlineOf, sensitivityLines } from "./headline.ts";
import type { Amounts, Figures, Job, Measurement, Outcome } from "./job.ts";
import { METRICS, recommenderMetrics } from "./measure.ts";
import { comparedArms, type Plan } from "./plan.ts";
import { moneyFor, scaleOf, settingOf } from "./real_shop.ts";
import type { Comparison, Effect, ExperimentResult, Metric, SeedRow, Sensitivity } from "./result.ts";
import { runPath } from "./run_job.ts";

/** From this many, seeds all differ in one direction by luck less than 5% of the time. */
const SEEDS_TO_AGREE = 6;

/** All that was measured of one run. */
export type Observation = SeedRow & Measurement;

/** In the plan's order, so that nothing depends on which job finished first. */
export function observationsOf({ jobs, worlds }: Plan, outcomes: Map<Job["id"], Outcome>): Observation[] {
  return jobs.flatMap((job) =>
    (outcomes.get(job.id) ?? []).map((measurement, index) => ({
      arm: job.runs[index].arm,
      seed: job.seed,
      varied: job.varied,
      ...scaled(measurement, scaleOf(job.runs[index].scenario, worlds.get(job.runs[index].world)!)),
      run: job.keep ? runPath(job, index) : undefined,
    }))
  );
}

/** Users' own metrics and tables stay as they were measured, since only they know what those mean. */
function scaled(measurement: Measurement, scale: number): Measurement {
  if (scale === 1) return measurement;
  const sized = new Set(METRICS.filter(({ unit }) => unit === "count" || unit === "money").map(({ name }) => name));
  sized.add("targets");
  const row = <Row extends object>(values: Row): Row =>
    Object.fromEntries(
      Object.entries(values).map(([name, value]) => [name, sized.has(name) && value ? value * scale : value]),
    ) as Row;
  const all = ({ metrics, byRound, bySource, bySegment }: Figures): Figures => ({
    metrics: row(metrics),
    byRound: byRound.map(row),
    bySource: bySource && Object.fromEntries(Object.entries<Amounts>(bySource).map(([name, own]) => [name, row(own)])),
    bySegment: bySegment?.map(row),
  });
  const byArm = measurement.byArm?.map(([arm, figures]): [string, Figures] => [arm, all(figures)]);
  return { ...measurement, metrics: row(measurement.metrics), byRound: measurement.byRound.map(row), byArm };
}

type Findings =
  & Pick<
    ExperimentResult,
    "metrics" | "headlines" | "effects" | "sources" | "segments" | "timeline" | "sensitivity" | "notes"
  >
  & ReturnType<typeof settingOf>;

/** Compares each arm with its control, over the seeds in which both are done. */
export function conclude(plan: Plan, observations: Observation[]): Findings {
  const byArm = Map.groupBy(observations, ({ arm }) => arm);
  const metrics = metricsOf(plan);
  const { orders, demand } = plan.worlds.get(plan.arms[0].world)!;
  const isShown = ({ metric }: Effect): boolean => metrics.some(({ name }) => name === metric);
  const arms = comparedArms(plan).map((arm) => {
    const comparisons = new Comparisons(plan, arm, byArm);
    const effects = metrics.flatMap(({ name }) => comparisons.effect(name));
    const found = {
      effects,
      sources: comparisons.sources().filter(isShown),
      sensitivity: sensitivityOf(plan, comparisons, effects),
    };
    return {
      ...found,
      segments: orders.product.length ? comparisons.segments(demand.segments.names).filter(isShown) : [],
      timeline: comparisons.timeline(),
      headlines: [{ arm: arm.arm, ...headlinesOf(plan, comparisons, metrics, found) }],
    };
  });
  const all = <Key extends keyof typeof arms[number]>(key: Key) =>
    arms.flatMap((arm) => arm[key] as never) as typeof arms[number][Key];
  const [effects, sensitivity, segments] = [all("effects"), all("sensitivity"), all("segments")];
  const notes = [
    ...notesOf(plan, effects),
    ...segments.length ? [demand.segments.rule] : [],
    ...cautionsOf([...effects, ...sensitivity.flatMap(({ points }) => points)]),
  ];
  for (const name of effects.length ? Object.keys(plan.questions.metrics) : []) {
    const without = arms.filter(({ effects }) => !effects.some(({ metric }) => metric === name));
    if (without.length) {
      notes.push(
        `${name} has a value in too few seeds to compare ${
          without.map(({ headlines }) => headlines[0].arm).join(", ")
        }.`,
      );
    }
  }
  const [headlines, sources, timeline] = [all("headlines"), all("sources"), all("timeline")];
  return { ...settingOf(plan), metrics, headlines, effects, sources, segments, timeline, sensitivity, notes };
}

function sensitivityOf({ variations }: Plan, comparisons: Comparisons, effects: Effect[]): Sensitivity[] {
  return variations.filter(({ arms }) => arms.includes(comparisons.arm.arm)).flatMap(({ assumption, own, values }) =>
    effects.flatMap(({ arm, metric }): Sensitivity[] => {
      const points = [own, ...values].sort((a, b) => a - b).flatMap((value) =>
        comparisons.against((run) => run.metrics[metric], value === own ? undefined : { assumption, value })
          .map((comparison) => ({ value, ...comparison }))
      );
      return points.length > values.length ? [{ arm, metric, assumption, own, points, flips: flipsOf(points) }] : [];
    })
  );
}

/** The answer in money where there is any, then the purchases. */
function headlinesOf(
  { worlds, questions, curve }: Plan,
  { arm, control }: Comparisons,
  metrics: Metric[],
  { effects, sources, sensitivity }: Required<Pick<Findings, "effects" | "sources" | "sensitivity">>,
): { metrics: string[]; lines: string[] } {
  const world = worlds.get(arm.world)!;
  const effectOn = (name: string): Effect | undefined => effects.find(({ metric }) => metric === name);
  const about = ({ metric }: Effect): [Metric, Sensitivity[]] => [
    metrics.find(({ name }) => name === metric)!,
    sensitivity.filter((each) => each.metric === metric),
  ];
  const focus = questions.focuses?.find((focus) => focus.arm === arm.arm);
  const targets = new Set(focus?.targets);
  const own = [...world.products.keys()].filter((at) => targets.size === 0 || targets.has(world.products[at].id));
  const money = effectOn(moneyFor(world, own).metric ?? "");
  const count = effectOn(targets.size || !focus && questions.targets.length ? "target_purchases" : "purchases");
  const effect = money ?? effectOn("purchases");
  if (!effect || !count) return { metrics: [], lines: [] };
  const found = { arm: arm.scenario, control: control.scenario, world, effect, sources };
  const ownCurve = arm.arm === curve?.arm ? curve : undefined;
  const further = ownCurve?.keep
    ? []
    : [money?.metric === "profit" && effectOn("revenue"), count !== effect && count].filter((each) => !!each);
  return {
    metrics: [effect, ...further].map(({ metric }) => metric),
    lines: [
      ...answerOf({ ...found, curve: ownCurve }),
      ...sensitivityLines(...about(effect)),
      ...further.flatMap((each) => headlineOf(each, about(each)[0], each === count ? about(each)[1] : [])),
    ],
  };
}

/** Small counts often differ by the same amount in a few seeds, and Student's interval then looks certain. */
function cautionsOf(comparisons: Comparison[]): string[] {
  return comparisons.some(({ verdict, low, high, seeds }) =>
      verdict !== "same" && low === high && seeds < SEEDS_TO_AGREE
    )
    ? ["An interval with no width means only that these few seeds happened to agree: give more seeds."]
    : [];
}

function metricsOf({ arms, worlds, questions }: Plan): Metric[] {
  const { products } = worlds.get(arms[0].world)!;
  const applies: Record<string, boolean> = {
    profit: products.some(({ priceCents, costCents }) => priceCents !== null && costCents !== null),
    target_revenue: questions.targets.length > 0,
    other_purchases: questions.targets.length > 0,
    campaign_purchases: arms.some(({ scenario }) => scenario.interventions.some(({ campaign }) => campaign)),
  };
  return [
    ...METRICS.filter(({ name }) => applies[name] ?? true),
    ...arms[0].scenario.shop.impressions
      ? recommenderMetrics(arms[0].scenario.shop.pageSize).filter(({ name }) => !(name in questions.metrics))
      : [],
    ...Object.entries(questions.metrics).map(([name, sql]): Metric => ({ name, description: sql, unit: "number" })),
  ];
}

function notesOf(plan: Plan, effects: Effect[]): string[] {
  const { arms: [{ world, scenario }], worlds } = plan;
  const { products } = worlds.get(world)!;
  const priced = products.filter(({ priceCents }) => priceCents !== null);
  const costed = priced.filter(({ costCents }) => costCents !== null);
  const of = (some: unknown[]): string => `${some.length} of the ${products.length} products`;
  return [
    scenario.shop.realSize &&
    `Counts and money are the real shop's: an agent stands for ${
      figure(scaleOf(scenario, worlds.get(world)!))
    } people.`,
    `Intervals are 95%. They cover luck${
      effects.some(({ luck }) => luck) ? " and, for prices, offers and launches, the errors of what was estimated" : ""
    }; not the assumptions, nor how far agents differ from real shoppers.`,
    scenario.mind.module
      ? "The agents had a mind of your own."
      : scenario.mind.kind === "local" && "The agents had the local mind: a choice model, not a language model.",
    mindName(scenario) === "mixed" && "Some cohorts had the local mind: a choice model, not a language model.",
    scenario.mind.kind === "hybrid" &&
    "A panel asked the model; the other agents followed a choice model fitted to it.",
    comparedArms(plan).some((arm) => added(arm.scenario, scenario).some(({ launch }) => launch)) &&
    "What an arm launches is off sale in its control.",
    plan.arms.some((arm) => !arm.control && arm.scenario.interventions.some(({ price }) => price?.of === "regular")) &&
    "Products whose price is changed are otherwise held at their regular price, without their occasional sales.",
    priced.length > 0 && priced.length < products.length && `Revenue counts only the ${of(priced)} that have a price.`,
    costed.length > 0 && costed.length < products.length && `Profit counts only the ${of(costed)} that have a cost.`,
  ].filter((note) => typeof note === "string");
}

export function validationOf(world: World, scenario: Scenario): ExperimentResult["validation"] {
  const record = findValidation(world, scenario);
  if (record) {
    const text = `These agents were scored on this shop's orders on ${record.date.slice(0, 10)}: ${record.headline}.`;
    return { validated: true, text };
  }
  const advice = world.orders.product.length
    ? "run `validate` on its orders"
    : "it has no orders to score them against";
  return { validated: false, text: `This shop's agents have not been validated: ${advice}.` };
}
