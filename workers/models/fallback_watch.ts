import { StopError } from "../../world/errors.ts";
import { CUT_OFF } from "./answer_format.ts";

interface Count {
  questions: number;
  fallbacks: number;
}

/** A share is taken of at least this many questions, so that a few early failures do not stop a run. */
const FEWEST_QUESTIONS = 60;

/** Counts the questions that fell back, and says when they are too many for the run to stand for the model. */
export class FallbackWatch {
  readonly total: Count = { questions: 0, fallbacks: 0 };
  #rounds = new Map<number, Count>();
  #maxShare: number;
  #lastProblem = "";

  constructor(maxShare: number) {
    this.#maxShare = maxShare;
  }

  /** Counts a question that was answered or, given the `problem` with its last answer, fell back. */
  count(round: number, problem?: string): void {
    if (!this.#rounds.has(round)) this.#rounds.set(round, { questions: 0, fallbacks: 0 });
    for (const count of [this.total, this.#rounds.get(round)!]) {
      count.questions++;
      if (problem !== undefined) count.fallbacks++;
    }
    this.#lastProblem = problem ?? this.#lastProblem;
  }

  /** Forgets the fallbacks of a round, whose questions will be asked again. */
  pardon(round: number): void {
    const own = this.#rounds.get(round);
    const fallbacks = own?.fallbacks ?? 0;
    for (const count of own ? [this.total, own] : []) {
      count.questions -= fallbacks;
      count.fallbacks -= fallbacks;
    }
  }

  /** Within a round, counts depend on the order of arrival, so only an excess far beyond chance is a verdict. */
  verdictSoFar(round: number): StopError | undefined {
    const excess = [this.#rounds.get(round)!, this.total].find(({ questions, fallbacks }) => {
      const allowed = this.#maxShare * questions;
      return fallbacks > allowed + 4 * Math.sqrt(allowed) + 4;
    });
    return excess && this.#error(excess);
  }

  /** Once a round is complete, the verdict is exact, whatever order its answers came in. */
  verdictAfter(round: number): StopError | undefined {
    if (!this.#rounds.get(round)?.fallbacks) return;
    const sum = { questions: 0, fallbacks: 0 };
    for (const [earlier, { questions, fallbacks }] of this.#rounds) {
      if (earlier > round) continue;
      sum.questions += questions;
      sum.fallbacks += fallbacks;
    }
    if (sum.fallbacks > this.#maxShare * Math.max(sum.questions, FEWEST_QUESTIONS)) return this.#error(sum);
  }

  #error({ questions, fallbacks }: Count): StopError {
    const percent = +(this.#maxShare * 100).toFixed(2);
    const remedy = this.#lastProblem === CUT_OFF
      ? "a lower model.reasoningEffort, more model.reasoningTokens or another model"
      : "a more capable model or server";
    return new StopError(
      `Too many fallbacks: the model gave no valid answer to ${fallbacks} of ${questions} questions, above ` +
        `${percent}% (last: ${this.#lastProblem}); resume with ${remedy}`,
    );
  }
}
