import type { World } from "../../actors/world.ts";
import type { Scenario } from "../../world/settings/scenario.ts";
import { findValidation } from "../validation/record.ts";
import { added, flipsOf } from "./assumptions.ts";
import { answerOf, figure, headlineOf } from "./headline.ts";
import type { Figures, Job, Measurement, Outcome } from "./job.ts";
import { METRICS } from "./measure.ts";
import type { Plan } from "./plan.ts";
import type { Comparison, Effect, ExperimentResult, Metric, SeedRow, Sensitivity } from "./result.ts";
import { scaleOf, settingOf, untriedPrices } from "./real_shop.ts";
import { runPath } from "./run_job.ts";
import { CONTROL } from "./settings.ts";
import { compare } from "./statistics.ts";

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
  const sized = METRICS.filter(({ unit }) => unit === "count" || unit === "money").map(({ name }) => name);
  const row = <T extends Measurement["metrics"]>(values: T): T =>
    Object.fromEntries(
      Object.entries(values).map(([name, value]) => [name, sized.includes(name) && value ? value * scale : value]),
    ) as T;
  const both = ({ metrics, byRound }: Figures): Figures => ({ metrics: row(metrics), byRound: byRound.map(row) });
  const byArm = measurement.byArm?.map(([arm, figures]): [string, Figures] => [arm, both(figures)]);
  return { ...measurement, ...both(measurement), byArm };
}

/** A run's figures with an arm's own products as the targets. */
export function figuresOf(run: Measurement, arm: string): Figures {
  const own = run.byArm?.find(([name]) => name === arm)?.[1];
  return own ? { ...own, metrics: { ...run.metrics, ...own.metrics } } : run;
}

type Findings =
  & Pick<ExperimentResult, "metrics" | "headlines" | "effects" | "timeline" | "sensitivity" | "notes">
  & ReturnType<typeof settingOf>;

/** Compares each arm with the control, over the seeds in which both are done. */
export function conclude(plan: Plan, observations: Observation[]): Findings {
  const keyOf = (arm: string, varied: SeedRow["varied"]): string => JSON.stringify([arm, varied]);
  const groups = Map.groupBy(observations, ({ arm, varied }) => keyOf(arm, varied));
  const against = (
    arm: string,
    valueOf: (run: Figures) => number | null,
    varied?: SeedRow["varied"],
  ): Comparison[] => {
    const value = (run: Observation): number | null => valueOf(figuresOf(run, arm));
    const controls = new Map(groups.get(keyOf(CONTROL, varied))?.map((run) => [run.seed, value(run)]));
    const comparison = compare(
      (groups.get(keyOf(arm, varied)) ?? []).map((run) => [controls.get(run.seed), value(run)]),
    );
    return comparison ? [comparison] : [];
  };
  const arms = plan.arms.slice(1).map(({ arm }) => arm);
  const metrics = metricsOf(plan);
  const effects = arms.flatMap((arm) =>
    metrics.flatMap(({ name: metric }) =>
      against(arm, (run) => run.metrics[metric]).map((comparison): Effect => ({ arm, metric, ...comparison }))
    )
  );
  const timeline = arms.flatMap((arm) =>
    (["purchases", "target_purchases"] as const).flatMap((metric) =>
      Array.from(
        { length: plan.arms[0].scenario.rounds },
        (_, index) =>
          against(arm, (run) => run.byRound[index]?.[metric])
            .map((comparison) => ({ arm, metric, round: index + 1, ...comparison })),
      ).flat()
    )
  );
  const sensitivity = plan.variations.flatMap(({ assumption, own, values, arms }) =>
    effects.filter(({ arm }) => arms.includes(arm)).flatMap(({ arm, metric }): Sensitivity[] => {
      const points = [own, ...values].sort((a, b) => a - b).flatMap((value) =>
        against(arm, (run) => run.metrics[metric], value === own ? undefined : { assumption, value })
          .map((comparison) => ({ value, ...comparison }))
      );
      return points.length > values.length ? [{ arm, metric, assumption, own, points, flips: flipsOf(points) }] : [];
    })
  );
  const leading = [plan.questions.targets.length ? "target_purchases" : "purchases", "revenue", "profit"];
  const setting = settingOf(plan);
  const [{ scenario: control }] = plan.arms;
  const headlines = plan.arms.slice(1).map(({ arm, scenario, world }) => {
    const chosen = leading.flatMap((name) => effects.filter((effect) => effect.arm === arm && effect.metric === name))
      .filter(({ metric, control, verdict }) => metric === leading[0] || control !== 0 || verdict !== "same");
    const lines = chosen.flatMap((effect) =>
      headlineOf(
        effect,
        metrics.find(({ name }) => name === effect.metric)!,
        sensitivity.filter((each) => each.arm === arm && each.metric === effect.metric),
      )
    );
    const money = chosen.findLast(({ metric }) => metric === "revenue" || metric === "profit");
    const untried = chosen.length ? untriedPrices(scenario, control, plan.worlds.get(world)!) : 0;
    const answer = [
      money && setting.peoplePerAgent && answerOf(money, setting),
      untried > 0 && `For ${untried === 1 ? "one product" : `${untried} products`} this price is outside all that ` +
        "your files show, so the answer goes beyond the evidence.",
    ].filter((line) => typeof line === "string");
    return { arm, metrics: chosen.map(({ metric }) => metric), lines: [...answer, ...lines] };
  });
  const notes = [...notesOf(plan), ...cautionsOf([...effects, ...sensitivity.flatMap(({ points }) => points)])];
  for (const name of effects.length ? Object.keys(plan.questions.metrics) : []) {
    const without = arms.filter((arm) => !effects.some((effect) => effect.arm === arm && effect.metric === name));
    if (without.length) notes.push(`${name} has a value in too few seeds to compare ${without.join(", ")}.`);
  }
  return { ...setting, metrics, headlines, effects, timeline, sensitivity, notes };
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
    ...Object.entries(questions.metrics).map(([name, sql]): Metric => ({ name, description: sql, unit: "number" })),
  ];
}

function notesOf({ arms: [{ world, scenario }, ...others], worlds }: Plan): string[] {
  const { products } = worlds.get(world)!;
  const priced = products.filter(({ priceCents }) => priceCents !== null);
  const costed = priced.filter(({ costCents }) => costCents !== null);
  const of = (some: unknown[]): string => `${some.length} of the ${products.length} products`;
  return [
    scenario.shop.realSize &&
    `Counts and money are the real shop's: an agent stands for ${
      figure(scaleOf(scenario, worlds.get(world)!))
    } people.`,
    "Intervals are 95% and cover only luck: not the assumptions, nor how far agents differ from real shoppers.",
    scenario.mind.module
      ? "The agents had a mind of your own."
      : scenario.mind.kind === "local" && "The agents had the local mind: a choice model, not a language model.",
    scenario.mind.kind === "hybrid" &&
    "A panel asked the model; the other agents followed a choice model fitted to it.",
    others.some((arm) => added(arm.scenario, scenario).some(({ launch }) => launch)) &&
    "What one arm launches is off sale in the control and in the arms that do not launch it.",
    priced.length > 0 && priced.length < products.length && `Revenue counts only the ${of(priced)} that have a price.`,
    costed.length > 0 && costed.length < products.length && `Profit counts only the ${of(costed)} that have a cost.`,
  ].filter((note) => typeof note === "string");
}

export function validationOf(world: World, scenario: Scenario): ExperimentResult["validation"] {
  const record = findValidation(world, scenario);
  if (record) {
    const text = `These agents were validated on this shop's orders on ${
      record.date.slice(0, 10)
    }: ${record.headline}.`;
    return { validated: true, text };
  }
  const advice = world.orders.product.length
    ? "run `validate` on its orders"
    : "it has no orders to score them against";
  return { validated: false, text: `This shop's agents have not been validated: ${advice}.` };
}
