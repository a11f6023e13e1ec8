import { dayOf, type Span, spanOf, WEEK_DAYS, YEAR_WEEKS } from "../../../world/calendar.ts";
import type { Orders } from "../../../world/catalogue.ts";
import type { Settings } from "../../../world/settings/scenario.ts";
import type { Unscored } from "../result.ts";

const DEFAULT_WEEKS = 4;
/** Unless the user says otherwise, the orders are at least this many times as long as what is held out. */
const DEFAULT_PARTS = 3;

/** The last whole weeks of the orders. At least as many are left before them, for the baselines to repeat. */
export function heldOutWeeks(orders: Orders, { from, weeks: asked }: Settings): Span | Unscored {
  const span = spanOf(orders);
  if (!span) return { message: "It needs orders with dates." };
  // A few days without an order may be closing days. A longer gap before `from` is the end of the files.
  const end = from && dayOf(from) < span.end + WEEK_DAYS ? dayOf(from) : span.end;
  const whole = Math.floor((end - span.first) / WEEK_DAYS);
  const weeks = asked ?? Math.min(DEFAULT_WEEKS, Math.floor(whole / DEFAULT_PARTS));
  if (weeks > YEAR_WEEKS) return { message: `It can hold out at most ${YEAR_WEEKS} weeks.` };
  const needed = asked ? 2 * asked : DEFAULT_PARTS;
  if (whole < needed) return { message: `It needs ${needed} weeks of orders, and the shop has ${whole}.` };
  return { first: end - weeks * WEEK_DAYS, end };
}

/** A week of a span, from 0. Negative ones lie before it. */
export function weekIn({ first }: Span, week: number): Span {
  return { first: first + week * WEEK_DAYS, end: first + (week + 1) * WEEK_DAYS };
}
