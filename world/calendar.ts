const DAY_MS = 86_400_000;

/** Days since 1970 for an ISO date. */
export function dayOf(date: string): number {
  return Date.parse(date) / DAY_MS;
}

/** The ISO date of a day. */
export function dateOf(day: number): string {
  return new Date(Math.floor(day) * DAY_MS).toISOString().slice(0, 10);
}
