/** A number of the model, and where it comes from. */
export interface Estimate {
  value: number;
  /** Its standard error; for one that was not measured, how unsure it is taken to be. */
  error: number;
  /** `measured` in this shop's files, `borrowed` from a published study, or `assumed`. */
  source: "measured" | "borrowed" | "assumed";
}

/** A number counts as measured once the shop's own evidence has halved the variance of the prior, or moved it far. */
export function estimateOf(value: number, error: number, prior: Estimate): Estimate {
  const isOwn = error < prior.error / Math.SQRT2 || Math.abs(value - prior.value) > prior.error / 2;
  return { value, error, source: isOwn ? "measured" : prior.source };
}
