import type { Observation } from "./conclude.ts";
import { type Doubt, doubtOf, type Margins, widened } from "./doubt.ts";
import type { Figures, Measurement } from "./job.ts";
import { added } from "./assumptions.ts";
import { type Arm, controlOf, type Plan } from "./plan.ts";
import { AMOUNTS, type Comparison, type Effect, type ExperimentResult, type SeedRow, SOURCES } from "./result.ts";
import { compare } from "./statistics.ts";

/** A run's figures with an arm's own products as the targets. */
function figuresOf(run: Measurement, arm: string): Figures {
  const own = run.byArm?.find(([name]) => name === arm)?.[1];
  return own ? { ...own, metrics: { ...run.metrics, ...own.metrics } } : run;
}

/** A run's row. A control has its arms' targets, and no figures of targets where its arms differ in them. */
export function metricsOfRun({ questions: { focuses = [], targets } }: Plan, run: Observation): SeedRow["metrics"] {
  const arms = focuses.filter(({ control }) => control === run.arm);
  const { metrics } = figuresOf(run, arms[0]?.arm ?? run.arm);
  if (new Set(arms.map((arm) => String(arm.targets.length ? arm.targets : targets))).size <= 1) return metrics;
  return { ...metrics, target_purchases: null, target_revenue: null, other_purchases: null, campaign_purchases: null };
}

/** One arm against its control, over the seeds in which both are done. */
export class Comparisons {
  readonly control: Arm;
  readonly #runs: Observation[];
  readonly #doubt?: Doubt;
  /** What the doubt's margins are multiplied by. */
  readonly #scale: number = 1;

  /** @param byArm All observations, by their arm. */
  constructor(plan: Plan, readonly arm: Arm, byArm: Map<string, Observation[]>) {
    this.control = controlOf(plan, arm);
    this.#runs = [arm, this.control].flatMap(({ arm }) => byArm.get(arm) ?? []);
    const [all, targets] = ["purchases", "target_purchases"].map((name) => this.against((run) => run.metrics[name])[0]);
    const focus = plan.questions.focuses?.find((focus) => focus.arm === arm.arm);
    this.#doubt = all && focus && doubtOf(plan, arm, this.control, focus);
    if (!this.#doubt) return;
    const { controlPurchases, targetChange } = this.#doubt;
    this.#scale = all.control / controlPurchases || 0;
    // The expected sales give a deal to every order, and a launch's errors are factors. The agents show the real size.
    if (
      added(arm.scenario, this.control.scenario).some(({ discount, bundle, launch }) => discount ?? bundle ?? launch)
    ) {
      this.#scale = Math.min(this.#scale, Math.abs(targets.difference / targetChange) || 0);
    }
  }

  /** For luck alone. Empty while fewer than two seeds have a value. */
  against(valueOf: (run: Figures) => number | null | undefined, varied?: SeedRow["varied"]): Comparison[] {
    const [own, controls] = [this.arm, this.control].map(({ arm }) =>
      new Map(
        this.#runs.filter((run) =>
          run.arm === arm && run.varied?.assumption === varied?.assumption && run.varied?.value === varied?.value
        ).map((run) => [run.seed, valueOf(figuresOf(run, this.arm.arm))]),
      )
    );
    const comparison = compare(Array.from(own, ([seed, value]) => [controls.get(seed), value]));
    return comparison ? [comparison] : [];
  }

  /** @param figure Its name among the doubt's margins. */
  #doubted(metric: string, figure: string, valueOf: (run: Figures) => number | null | undefined, share = 1): Effect[] {
    const margins = this.#doubt?.margins.get(figure)?.map((margin) => margin * this.#scale * share) ?? [0, 0];
    return this.against(valueOf).map((each) => ({ arm: this.arm.arm, metric, ...widened(each, margins as Margins) }));
  }

  effect(metric: string): Effect[] {
    return this.#doubted(metric, metric, (run) => run.metrics[metric]);
  }

  timeline(): ExperimentResult["timeline"] {
    return (["purchases", "target_purchases"] as const).flatMap((metric) =>
      Array.from(
        { length: this.arm.scenario.rounds },
        (_, at) =>
          this.#doubted(metric, `${at + 1} ${metric}`, (run) => run.byRound[at]?.[metric])
            .map((effect) => ({ ...effect, round: at + 1 })),
      ).flat()
    );
  }

  sources(): NonNullable<ExperimentResult["sources"]> {
    return SOURCES.flatMap((source) =>
      AMOUNTS.flatMap((metric) =>
        this.#doubted(metric, `${source} ${metric}`, (run) => run.bySource && (run.bySource[source] ?? NOTHING)[metric])
          .map((effect) => ({ ...effect, source }))
      )
    ).filter(isSomething);
  }

  /** A segment has the share of the doubt that it has of the change in the targets' purchases. */
  segments(names: string[]): NonNullable<ExperimentResult["segments"]> {
    const amountsOf = (name: string) => (run: Figures) =>
      run.bySegment && (run.bySegment.find(({ segment }) => segment === name) ?? NOTHING);
    const changes = names.map((name) =>
      Math.abs(this.against((run) => amountsOf(name)(run)?.targets)[0]?.difference ?? 0)
    );
    const total = changes.reduce((sum, change) => sum + change, 0);
    return names.flatMap((segment, at) =>
      AMOUNTS.flatMap((metric) =>
        this.#doubted(metric, metric, (run) => amountsOf(segment)(run)?.[metric], changes[at] / total || 0)
          .map((effect) => ({ ...effect, segment }))
      )
    ).filter(isSomething);
  }
}

const NOTHING = { purchases: 0, targets: 0, revenue: 0, profit: 0 };

function isSomething({ control, verdict }: Comparison): boolean {
  return control !== 0 || verdict !== "same";
}
