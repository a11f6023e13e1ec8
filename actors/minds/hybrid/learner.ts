import { panelSize } from "../../../world/settings/panel.ts";
import type { Scenario } from "../../../world/settings/scenario.ts";
import type { World } from "../../world.ts";
import { type Choices, fitLogit, logLikelihood, type Prior } from "../../demand/logit.ts";
import { productPriors, REPORTED_FEATURES } from "./product_features.ts";
import type { QuestionName } from "./questions.ts";
import type { HybridReport, Score } from "./report.ts";
import { priorsOf, productStart } from "./weights.ts";
import { isYesOrNo, YES_OR_NO_PRIORS, type YesOrNoName } from "./yes_or_no.ts";

/** With fewer answers to a question than this, the local mind goes on answering it. */
const LEAST_LESSONS = 10;
/** Each question's fit rests on its latest answers, so a long run neither grows nor stops learning. */
const MOST_LESSONS = 3000;
const MOST_SEARCHES = 500;

/** One of the turn's questions, or an action's own. */
type Asked = QuestionName | YesOrNoName;

/** A query of the model's, and the products on its first page. */
export interface Search {
  text: string;
  found: number[];
}

/** One decision of the model's. */
export interface Lesson {
  question: Asked;
  agent: number;
  /** Options × features. */
  rows: Float32Array;
  chosen: number;
  /** By option, how likely the unfitted local mind was to choose it. Only such lessons are scored. */
  localChances?: number[];
  search?: Search;
}

/** All that the crowd needs. */
export interface Learnt {
  weights: Partial<Record<Asked, Float64Array>>;
  searches: Search[];
}

/** As a checkpoint holds it. */
export interface LearnerState extends Learnt {
  lessons: Partial<Record<Asked, Example[]>>;
  /** Sums over the answers that were scored. */
  scores: Record<string, { answers: number; fitted: Score; local: Score }>;
  answers: number;
}

type Example = Pick<Lesson, "rows" | "chosen">;

/** Fits a conditional logit to the panel's answers to each question, and keeps score of how well it foresaw them. */
export class Learner {
  readonly #productPriors: Prior[];

  constructor(
    world: World,
    private readonly scenario: Scenario,
    readonly state: LearnerState = { weights: {}, searches: [], lessons: {}, scores: {}, answers: 0 },
  ) {
    this.#productPriors = productPriors(world, scenario);
  }

  /** Takes a phase's lessons in canonical order: by agent, and one agent's as they happened. */
  learn(lessons: Lesson[]): Learnt {
    const { state } = this;
    const ordered = lessons.toSorted((a, b) => a.agent - b.agent);
    state.answers += lessons.length;
    state.searches = [...state.searches, ...ordered.flatMap(({ search }) => search ?? [])].slice(-MOST_SEARCHES);
    for (const [question, fresh] of Map.groupBy(ordered, ({ question }) => question)) {
      const weights = state.weights[question];
      if (weights) fresh.forEach((lesson) => this.#score(lesson, weights));
      const all = [...state.lessons[question] ?? [], ...fresh.map(({ rows, chosen }) => ({ rows, chosen }))];
      const kept = state.lessons[question] = all.slice(-MOST_LESSONS);
      if (kept.length < LEAST_LESSONS) continue;
      const priors = isYesOrNo(question) ? YES_OR_NO_PRIORS : priorsOf(question, this.#productPriors);
      state.weights[question] = fitLogit(choicesOf(kept, priors.length), priors, weights);
    }
    return { weights: state.weights, searches: state.searches };
  }

  #score({ question, rows, chosen, localChances }: Lesson, weights: Float64Array): void {
    if (!localChances) return;
    const chances = localChances.map((_, option) =>
      Math.exp(logLikelihood(choicesOf([{ rows, chosen: option }], weights.length), weights))
    );
    const blank = (): Score => ({ hitRate: 0, brier: 0 });
    const totals = this.state.scores[question] ??= { answers: 0, fitted: blank(), local: blank() };
    totals.answers++;
    addScore(totals.fitted, chances, chosen);
    addScore(totals.local, localChances, chosen);
  }

  report(): HybridReport {
    const { answers, scores, weights: { browse } } = this.state;
    const mean = ({ hitRate, brier }: Score, count: number): Score => ({
      hitRate: hitRate / count,
      brier: brier / count,
    });
    const named = Object.entries(REPORTED_FEATURES).map(([name, at]) => [name, browse?.[productStart("browse") + at]]);
    return {
      panel: panelSize(this.scenario, 2),
      firstRoundPanel: panelSize(this.scenario, 1),
      answers,
      predictions: Object.entries(scores).map(([question, { answers, fitted, local }]) => ({
        question,
        answers,
        fitted: mean(fitted, answers),
        local: mean(local, answers),
      })),
      weights: browse ? Object.fromEntries(named) : {},
    };
  }
}

function addScore(total: Score, chances: number[], chosen: number): void {
  total.hitRate += Number(chances.indexOf(Math.max(...chances)) === chosen);
  total.brier += chances.reduce((sum, chance, option) => sum + (chance - Number(option === chosen)) ** 2, 0);
}

function choicesOf(examples: Example[], width: number): Choices {
  const offsets = new Int32Array(examples.length + 1);
  examples.forEach(({ rows }, index) => offsets[index + 1] = offsets[index] + rows.length / width);
  const features = new Float32Array(offsets.at(-1)! * width);
  examples.forEach(({ rows }, index) => features.set(rows, offsets[index] * width));
  return { features, offsets, chosen: Int32Array.from(examples, ({ chosen }, index) => offsets[index] + chosen) };
}
