import { relative } from "node:path";
import { isUntrustworthy, type Junk } from "../../actors/minds/llm/junk.ts";
import type { RunResult } from "../api/simulate.ts";
import type { Validation } from "../../analysis/validation/result.ts";
import { describeHybrid } from "./describe_hybrid.ts";
import { columns, commandLine, count, duration, percent } from "./terminal.ts";

const MINDS: Record<string, string> = {
  local: "a choice model, not a language model",
  llm: "the language model",
  fitted: "a choice model fitted to the language model's answers",
  fallback: "the local mind, after the model's answers stayed invalid",
  scenario: "an intervention",
};

/** What the terminal shows at the end of a run. */
export function describeRun(result: RunResult): string {
  const { overview, seconds, model } = result;
  const folder = shortPath(result.folder);
  const decisions = overview.minds.reduce((total, { decisions }) => total + decisions, 0);
  const sections: [string, string[][]][] = [
    ["Funnel", Object.entries(overview.funnel).map(([stage, total]) => [stage, count(total)])],
    [
      "Best sellers (purchases, units)",
      overview.bestSellers.slice(0, 5).map((
        row,
      ) => [count(row.purchases), count(row.units), row.title, row.category ?? ""]),
    ],
    [
      "Concentration",
      overview.concentration.flatMap(({ k, share }) => share === null ? [] : [[`top ${k}`, percent(share)]]),
    ],
    [
      "Categories most often bought together (PMI: 0 is chance)",
      overview.pairs.map((row) => [row.pmi.toFixed(2), row.category_a, row.category_b]),
    ],
    [
      "Purchases by channel",
      overview.channels.map((row) => [row.channel, count(row.purchases), percent(row.purchases / result.purchases)]),
    ],
    [
      "Who decided",
      overview.minds.map((row) => [row.mind, percent(row.decisions / decisions), MINDS[row.mind] ?? "your own mind"]),
    ],
    ...result.hybrid ? [describeHybrid(result.hybrid)] : [],
  ];
  const next = result.status === "stopped"
    ? `Stopped: ${result.reason}\nContinue with:\n  ${commandLine("resume", folder)}`
    : `Try next:\n  ${commandLine("query", folder, "FROM best_sellers LIMIT 20")}\n  ${commandLine("report", folder)}`;
  return [
    `${count(result.agents)} agents, ${result.round} of ${result.rounds} rounds: ${
      count(result.purchases)
    } purchases and ` +
    `${count(result.messages)} messages in ${duration(seconds.setup + seconds.rounds + seconds.analysis)}\n` +
    [describeScale(result), ...result.notes ?? []].filter(Boolean).join("\n"),
    ...sections.map(([title, rows]) => `${title}\n${rows.length ? columns(rows) : "  too little to show"}`),
    describeSpending(model),
    `Saved in ${folder} (seed ${result.seed}, digest ${result.digest.slice(0, 16)})\n${next}`,
  ].filter(Boolean).join("\n\n");
}

function describeScale({ period, daysPerRound: days, peoplePerAgent: people }: RunResult): string {
  return [
    period && `${period.from} to ${period.to}, in rounds of ${days} ${days === 1 ? "day" : "days"}.`,
    people && `The figures are the society's: multiply by ${Number(people.toPrecision(3))} for the real shop's.`,
  ].filter(Boolean).join(" ");
}

/** Empty where no model was called. */
export function describeSpending({ calls, tokens, usd, fallbacks, junk }: Validation["model"]): string {
  if (calls === 0) return "";
  const cost = usd === null ? "" : `, $${usd.toFixed(usd < 1 ? 4 : 2)}`;
  return [
    `Model: ${count(calls)} calls, ${count(tokens)} tokens${cost}, ${count(fallbacks)} fallbacks`,
    ...junk?.answers ? describeJunk(junk) : [],
  ].join("\n");
}

function describeJunk(counts: Junk): string[] {
  const { answers, junk, echoes, contradictions, picks, firstPicks, firstByChance } = counts;
  return [
    `Junk: ${percent(junk / answers)} of answers (${count(echoes)} echo the prompt, ${
      count(contradictions)
    } contradict their stars)`,
    picks > 0 &&
    `First letter: ${percent(firstPicks / picks)} of ${count(picks)} picks, where chance is ${
      percent(firstByChance / picks)
    }`,
    isUntrustworthy(counts) && "This model's answers say little about shoppers: use a larger one.",
  ].filter((line) => line !== false);
}

export function shortPath(path: string): string {
  const fromHere = relative(".", path) || ".";
  return fromHere.startsWith("..") ? path : fromHere;
}
