// An experiment's figures in words. It imports only types, so that the report and the web page can use it too.
import type { Assumption, Comparison, Effect, ExperimentResult, Metric, Sensitivity, Verdict } from "./result.ts";

const VERDICTS: Record<Verdict, string> = {
  higher: "higher",
  lower: "lower",
  unclear: "cannot be told from zero",
  same: "exactly the same",
};

const ASSUMPTIONS: Record<Assumption, string> = {
  elasticity: "elasticity",
  friends: "the weight of friends",
  streams: "the weight of streams",
  reviews: "the weight of reviews",
  voices: "the number of voices that persuade",
  talk: "the amount of talk",
  retelling: "the rate of retelling",
  badge: "the weight of a badge",
  counts: "the weight of sales counts",
  position: "the weight of position",
  taste: "the weight of personal taste",
};

export function verdictText(verdict: Verdict): string {
  return VERDICTS[verdict];
}

/** Whole from 100 up, and three significant digits below. */
export function figure(value: number, signed = false): string {
  const digits = Math.abs(value) >= 100 ? { maximumFractionDigits: 0 } : { maximumSignificantDigits: 3 };
  return value.toLocaleString("en-US", { ...digits, signDisplay: signed ? "exceptZero" : "negative" });
}

export function levelText(value: number, unit: Metric["unit"]): string {
  return unit === "share" ? `${figure(100 * value)}%` : figure(value);
}

/** Such as "+12 (+3.1 to +20.9)". A share's difference is in percentage points. */
export function differenceText({ difference, low, high }: Comparison, unit: Metric["unit"]): string {
  const [mean, from, to] = [difference, low, high].map((value) => figure(unit === "share" ? 100 * value : value, true));
  return `${mean}${unit === "share" ? " points" : ""} (${from} to ${to})`;
}

export function liftText({ lift }: Comparison): string {
  if (!lift) return "";
  const [mean, from, to] = [lift.percent, lift.low, lift.high].map((value) => figure(Number(value.toFixed(1)), true));
  return `${mean}% (${from}% to ${to}%)`;
}

/** What happens to revenue or profit, in one sentence. */
export function answerOf(effect: Effect, { period, currency }: Pick<ExperimentResult, "period" | "currency">): string {
  const { metric, verdict, difference, low, high } = effect;
  const subject = `${period ? `From ${period.from} to ${period.to}, the` : "The"} shop's ${metric}`;
  const money = (value: number, signed = false): string => `${figure(value, signed)}${currency ? ` ${currency}` : ""}`;
  if (verdict === "same") return `${subject} stays the same.`;
  if (verdict === "unclear") return `${subject} may rise or fall: by ${figure(low, true)} to ${money(high, true)}.`;
  const [least, most] = (difference > 0 ? [low, high] : [-high, -low]).map((value) => figure(value));
  return `${subject} ${difference > 0 ? "rises" : "falls"} by ${money(Math.abs(difference))} (${least} to ${most}).`;
}

/** One effect, then a line for each assumption that it rests on. */
export function headlineOf(effect: Effect, { unit }: Metric, sensitivities: Sensitivity[]): string[] {
  const size = (comparison: Comparison): string => liftText(comparison) || differenceText(comparison, unit);
  const first = `${effect.metric}: ${VERDICTS[effect.verdict]}${effect.verdict === "same" ? "" : `, ${size(effect)}`}`;
  const telling = sensitivities.filter(({ points }) => points.some(({ verdict }) => verdict !== "same"));
  return [
    first,
    ...telling.map(({ assumption, own, points, flips }) => {
      const others = points.filter(({ value }) => value !== own).map((point) =>
        `${size(point)} at ${figure(point.value)}`
      );
      const turns = flips.map(({ at, from, to }) =>
        `${from === "unclear" ? `${to} above` : `${from} below`} about ${Number(at.toPrecision(2))}`
      );
      const verdict = flips.length ? `flips: ${turns.join(", ")}, and otherwise ${VERDICTS.unclear}` : "holds";
      return `  ${ASSUMPTIONS[assumption]} is assumed to be ${figure(own)}: ${
        others.join(", ")
      }. The verdict ${verdict}.`;
    }),
  ];
}
