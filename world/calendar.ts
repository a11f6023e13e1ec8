import type { Orders } from "./catalogue.ts";

const DAY_MS = 86_400_000;
export const WEEK_DAYS = 7;
/** Whole weeks, so that a date keeps its weekday from year to year. */
export const YEAR_WEEKS = 52;

/** Days since 1970 for an ISO date. */
export function dayOf(date: string): number {
  return Date.parse(date) / DAY_MS;
}

/** The ISO date of a day. */
export function dateOf(day: number): string {
  return new Date(Math.floor(day) * DAY_MS).toISOString().slice(0, 10);
}

/** From 0 for Monday. */
export function weekdayOf(day: number): number {
  return modulo(Math.floor(day) + 3, WEEK_DAYS);
}

/** Unlike `%`, it is never negative. */
export function modulo(value: number, period: number): number {
  return value - period * Math.floor(value / period);
}

/** Some days in a row: from `first` up to, but not including, `end`. */
export interface Span {
  first: number;
  end: number;
}

/** The days that the orders cover. Null where most have no date, or all are of one day. */
export function spanOf(orders: Orders): Span | null {
  let [first, last, dated] = [Infinity, -Infinity, 0];
  for (const day of orders.day) {
    if (Number.isNaN(day)) continue;
    first = Math.min(first, Math.floor(day));
    last = Math.max(last, Math.floor(day));
    dated++;
  }
  return dated >= orders.day.length / 2 && last > first ? { first, end: last + 1 } : null;
}

export interface Timing {
  from?: string;
  daysPerRound?: number;
}

/** The days of a round, which may begin or end within one. Null where the run has no dates. */
export function spanOfRound(
  { from, daysPerRound }: Timing,
  round: number,
): Span | null {
  if (!from || !daysPerRound) return null;
  return { first: dayOf(from) + (round - 1) * daysPerRound, end: dayOf(from) + round * daysPerRound };
}

/** The first and the last date of a run. */
export function periodOf(scenario: Timing & { rounds: number }): { from: string; to: string } | undefined {
  const last = spanOfRound(scenario, scenario.rounds);
  return last ? { from: scenario.from!, to: dateOf(Math.ceil(last.end) - 1) } : undefined;
}
