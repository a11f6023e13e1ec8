import { InputError } from "../world/errors.ts";

/**
 * A stretch of an agent's life. It yields each answer of its mind, which may be a promise, and is resumed with the
 * settled value. So it is written once, and costs no promise where the mind answers at once. Even a yield has its cost,
 * so the busiest steps first look whether there is anything to wait for.
 */
export type Behaviour<Result = void> = Generator<unknown, Result, never>;

/** What a step returns: a promise only if it had to wait. */
export type Waiting = Promise<void> | undefined;

/** Plays a behaviour to its end. */
export function perform(behaviour: Behaviour, answer?: unknown): Waiting {
  while (true) {
    const { done, value } = behaviour.next(answer as never);
    if (done) return;
    if (value instanceof Promise) return value.then((settled) => perform(behaviour, settled));
    answer = value;
  }
}

/** The fault of a mind that answers with something that the turn did not offer. */
export function notOffered(what: string, answer: unknown, offered: ArrayLike<unknown>): InputError {
  return new InputError(
    `The mind chose ${what} ${JSON.stringify(answer)}: expected one of ${Array.from(offered).join(", ")}.`,
  );
}
