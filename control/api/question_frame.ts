// The time over which a what-if is asked. `price` and the page share it, and so give the same figures.
import { dateOf, dayOf, WEEK_DAYS } from "../../world/calendar.ts";

export const DEFAULT_WEEKS = 4;
/** What is bought in a sale is missing afterwards, and has nearly run out after this long. */
export const WEEKS_AFTER = 3;

export interface Frame {
  /** Of the runs. */
  length: { weeks: number } | { rounds: number };
  /** Of the change. */
  ending: { to: string } | { until: number };
}

/** @param firstDay Where the orders have no dates there is none, and a week is a round. */
export function frameOf(weeks: number, firstDay?: string | null): Frame {
  return firstDay
    ? { length: { weeks: weeks + WEEKS_AFTER }, ending: { to: dateOf(dayOf(firstDay) + weeks * WEEK_DAYS - 1) } }
    : { length: { rounds: weeks + WEEKS_AFTER }, ending: { until: weeks } };
}
