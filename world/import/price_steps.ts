/** A product's price from some day on. */
export interface Step {
  day: number;
  priceCents: number;
  /** 1 if it is advertised. */
  featured: number;
}

/** A price that holds until the day before `end`, which may be infinite. */
export interface Period extends Step {
  end: number;
}

/**
 * The days on which one product's price is set, from its periods in order of their first day. Where periods overlap,
 * the later one holds, and when it ends the earlier one comes back.
 * @param listCents The price on a day that no period covers.
 */
export function stepsOf(periods: Period[], listCents: (day: number) => number): Step[] {
  const steps: Step[] = [];
  const open: Period[] = [];
  const closeBefore = (next: number): void => {
    while (open.length && open.at(-1)!.end < next) {
      const day = open.at(-1)!.end;
      while (open.length && open.at(-1)!.end <= day) open.pop();
      const { priceCents, featured } = open.at(-1) ?? { priceCents: listCents(day), featured: 0 };
      steps.push({ day, priceCents, featured });
    }
  };
  for (const period of periods) {
    closeBefore(period.day);
    while (open.length && open.at(-1)!.end <= period.end) open.pop();
    open.push(period);
    if (steps.at(-1)?.day === period.day) steps.pop();
    steps.push(period);
  }
  closeBefore(Infinity);
  return steps;
}
