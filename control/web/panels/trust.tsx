import type { VNode } from "preact";
import type { Backtest } from "../../../analysis/validation/backtest/result.ts";
import { isScored, type Prediction, type StoredValidation } from "../../../analysis/validation/result.ts";
import { money } from "../format.ts";
import { Card } from "./card.tsx";

const whole = (percent: number): string => `${percent.toFixed(0)}%`;

/** A scorecard's main figures, in plain words. */
export function TrustCard({ result: { backtest, prediction } }: { result: StoredValidation }): VNode {
  const lines = [
    ...!backtest ? [] : isScored(backtest) ? describeBacktest(backtest) : [`There is no backtest. ${backtest.message}`],
    isScored(prediction) ? describePrediction(prediction) : `Purchases were not predicted. ${prediction.message}`,
  ];
  return (
    <Card title="How far to trust it" note="The agents were scored on orders that they had not seen.">
      <ul class="lines">{lines.map((line) => <li key={line}>{line}</li>)}</ul>
    </Card>
  );
}

function describeBacktest(backtest: Backtest): string[] {
  const { period, currency, real, methods: [mind, ...baselines], coveredPercent, priceCuts } = backtest;
  const [measure, amount] = real.revenue
    ? ["revenue", (value: number) => money(value, currency)] as const
    : ["units", (value: number) => money(value, "units")] as const;
  const [forecast, actual] = [mind.totals[measure]!, real[measure]!];
  const miss = `${whole(100 * Math.abs(forecast / actual - 1))} too ${forecast > actual ? "high" : "low"}`;
  const [best] = baselines.toSorted((a, b) => a.unitsWape - b.unitsWape);
  return [
    `From ${period.from} to ${period.to} the shop sold ${amount(actual)}. From the orders before, the forecast was ${
      amount(forecast)
    }: ${miss}.`,
    `For one product in one week it was off by ${whole(mind.unitsWape)} of the units sold. The best simple rule, ` +
    `"${best.method}", was off by ${whole(best.unitsWape)}, so the forecast did ${
      mind.unitsWape < best.unitsWape ? "better" : "no better"
    }.`,
    `Its 90% intervals held the real figure ${whole(coveredPercent)} of the time.`,
    ...isScored(priceCuts) ? [] : [`The response to price was not tested. ${priceCuts.message}`],
  ];
}

function describePrediction({ methods: [mind, ...baselines] }: Prediction): string {
  const scoreOf = ({ uniform }: typeof mind): number => uniform.average.percent;
  const [best] = baselines.toSorted((a, b) => scoreOf(b) - scoreOf(a));
  return `Shown a customer's hidden purchases among other products, the agents picked ${
    whole(scoreOf(mind))
  } of them. ` +
    `The best other method, "${best.method}", picked ${whole(scoreOf(best))}.`;
}
