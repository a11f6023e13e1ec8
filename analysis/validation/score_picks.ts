import { mean, sum } from "simple-statistics";
import { LEAST_CUSTOMERS, type ScoredCase } from "./hidden_purchases.ts";
import type { Decoys, MethodScores, Score, Scores } from "./result.ts";

interface Hit {
  customer: number;
  share: number;
}

const NORMAL_QUANTILE = 1.96;

/** A case that got no valid answer scores as its first options, which is chance. */
export function scorePicks(cases: ScoredCase[], picks: (number[] | null)[]): Pick<MethodScores, Decoys> {
  const hits = cases.map(({ customer, setting, decoys, bought, options, count }, at) => {
    const picked = (picks[at] ?? options).slice(0, count);
    return { customer, setting, decoys, share: bought.filter((product) => picked.includes(product)).length / count };
  });
  const scoresFor = (kind: Decoys): Scores => {
    const settings = [...Map.groupBy(hits.filter(({ decoys }) => decoys === kind), ({ setting }) => setting)]
      .filter(([name, { length }]) => length >= LEAST_CUSTOMERS || name === "1@6");
    const each = Object.fromEntries(settings.map(([setting, own]) => [setting, meanOver([own])]));
    return { ...each, average: meanOver(settings.map(([, own]) => own)) };
  };
  return { uniform: scoresFor("uniform"), popular: scoresFor("popular") };
}

/** The mean of the settings' means. A customer's cases succeed together, so its errors are summed before squaring. */
export function meanOver(settings: Hit[][]): Score {
  const errors = new Map<number, number>();
  const share = mean(settings.map((hits) => {
    const usual = mean(hits.map(({ share }) => share));
    for (const { customer, share } of hits) {
      errors.set(customer, (errors.get(customer) ?? 0) + (share - usual) / hits.length / settings.length);
    }
    return usual;
  }));
  const margin = NORMAL_QUANTILE * Math.sqrt(sum([...errors.values()].map((error) => error ** 2)));
  return { percent: 100 * share, low: 100 * Math.max(0, share - margin), high: 100 * Math.min(1, share + margin) };
}
