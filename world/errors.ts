/** The user's input is at fault. The message is one line that names the value and what was wanted. Exit status 2. */
export class InputError extends Error {
  override name = "InputError";
}

/** A run cannot go on for now (budget, quota, outage, Ctrl-C) but can be resumed. Exit status 3. */
export class StopError extends Error {
  override name = "StopError";
}
