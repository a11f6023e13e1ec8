// What a user's module throws where nobody catches it: in a timer, or in a promise that it does not await. Deno would
// end the thread with stack traces. It becomes one line instead, thrown at the module's next call.
import { pathToFileURL } from "node:url";

/** A pool's worker leaves no promise of its own unawaited, so any stray error there is a module's. */
const IS_POOL_WORKER = globalThis.location?.href === new URL("./worker.ts", import.meta.url).href;

const watches = new Map<string, StrayErrors>();
let latest: StrayErrors | undefined;

/** Starts to watch a module, before it is imported. `describe` words the error that is thrown in a stray one's place. */
export function watchModule(path: string, describe: (thrown: unknown) => Error): void {
  if (!latest) {
    addEventListener("unhandledrejection", (event) => blame(event, event.reason));
    addEventListener("error", (event) => blame(event, event.error));
  }
  latest = watches.getOrInsertComputed(path, () => new StrayErrors(describe));
}

export function strayErrorsOf(path: string): StrayErrors {
  return watches.get(path)!;
}

function blame(event: Event, thrown: unknown): void {
  const named = [...watches].find(([path]) => `${Object(thrown).stack}`.includes(pathToFileURL(path).href));
  const watch = named?.[1] ?? (IS_POOL_WORKER ? latest : undefined);
  if (!watch) return;
  event.preventDefault();
  watch.report(thrown);
}

export class StrayErrors {
  #first?: Error;
  readonly #waiting = new Set<(error: Error) => void>();

  constructor(private readonly describe: (thrown: unknown) => Error) {}

  report(thrown: unknown): void {
    const error = this.describe(thrown);
    if (this.#waiting.size === 0) this.#first ??= error;
    for (const reject of this.#waiting) reject(error);
    this.#waiting.clear();
  }

  throwIfAny(): void {
    const error = this.#first;
    this.#first = undefined;
    if (error) throw error;
  }

  /** An answer that the stray error was meant to bring would never come. */
  race<Value>(answer: Promise<Value>): Promise<Value> {
    return new Promise((resolve, reject) => {
      this.#waiting.add(reject);
      answer.then(resolve, reject).finally(() => this.#waiting.delete(reject));
    });
  }
}
