const LONGEST_SILENCE_SECONDS = 15;

/** Speaks up while questions wait and no answer comes, so that a hung server does not look like a hung run. */
export class SilenceWatch {
  /** What last went wrong, if anything has since the last answer. */
  setback?: string;
  #waiting = 0;
  #timer?: ReturnType<typeof setInterval>;

  constructor(
    private readonly server: string,
    private readonly timeoutSeconds: number,
    private readonly warn: (message: string) => void,
  ) {}

  async during<T>(asking: () => Promise<T>): Promise<T> {
    if (this.#waiting++ === 0) this.heard();
    try {
      return await asking();
    } finally {
      if (--this.#waiting === 0) clearInterval(this.#timer);
    }
  }

  heard(): void {
    const everySeconds = Math.max(1, Math.min(LONGEST_SILENCE_SECONDS, Math.floor(this.timeoutSeconds / 2)));
    let silentSeconds = 0;
    this.setback = undefined;
    clearInterval(this.#timer);
    this.#timer = setInterval(() => {
      const why = this.setback ?? `a call may take ${this.timeoutSeconds} s, by model.timeoutSeconds`;
      this.warn(`No answer from the model server at ${this.server} for ${silentSeconds += everySeconds} s (${why})`);
    }, everySeconds * 1000);
  }
}
