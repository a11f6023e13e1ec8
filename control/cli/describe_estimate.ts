import type { Estimate, Range } from "../api/estimate.ts";
import { columns, count, duration } from "./terminal.ts";

function dollars(usd: number): string {
  return `$${usd.toFixed(usd < 1 ? 4 : 2)}`;
}

function span({ low, high }: Range, format: (value: number) => string): string {
  return `${format(low)} to ${format(high)}`;
}

/** What the terminal shows for `--estimate`. */
export function describeEstimate(estimate: Estimate): string {
  const { agents, rounds, mind, calls, tokens, usd, seconds, pilot } = estimate;
  const title = `${count(agents)} agents, ${count(rounds)} rounds, the ${mind} mind`;
  const time = ["Time", span(seconds, duration)];
  const source = `From a pilot of ${count(pilot.agents)} agents and ${pilot.rounds} rounds`;
  if (pilot.calls === 0) return `${title}\n${columns([time])}\n\n${source}. No model is called, so it costs nothing.`;
  const cost = usd ? span(usd, dollars) : "unknown: set model.prices.input and model.prices.output";
  const rows = columns([["Calls", span(calls, count)], ["Tokens", span(tokens, count)], ["Cost", cost], time]);
  const spent = `${count(pilot.tokens)} tokens${pilot.usd === null ? "" : ` (${dollars(pilot.usd)})`}`;
  return `${title}\n${rows}\n\n${source}, which used ${spent}.\n${describeFit(estimate)}`;
}

function describeFit({ fits, budget, tokens, usd }: Estimate): string {
  const cap = `its cap of ${count(budget.tokens)} tokens${budget.usd === undefined ? "" : ` and $${budget.usd}`}`;
  if (fits === "yes") return `The run fits ${cap}.`;
  const flags = [
    tokens.high > budget.tokens && `--budget-tokens ${tokens.high}`,
    usd && usd.high > (budget.usd ?? Infinity) && `--budget-usd ${Math.ceil(100 * usd.high) / 100}`,
  ].filter(Boolean).join(" ");
  return `The run ${fits === "no" ? "will" : "may"} stop, resumably, at ${cap}. To see it through, pass ${flags}`;
}
