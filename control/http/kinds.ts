/** What the server can be asked for, with the name of each in routes. It imports nothing, so the page can use it. */
export const PLURALS = {
  run: "runs",
  experiment: "experiments",
  forecast: "forecasts",
  validation: "validations",
  study: "studies",
} as const;

export type Kind = keyof typeof PLURALS;
/** Work that is played to its end and gives a result. A run can be steered too. */
export type TaskKind = Exclude<Kind, "run">;
