import type { Custom } from "./demand/visits.ts";
import { LEANINGS, type Persona } from "./persona.ts";

/** How many of its latest products an agent has in its state. */
const HISTORY_LENGTH = 32;
const OF_PERSONA = ["budgetCents", "pace", ...LEANINGS] as const;
const OF_SEAT = ["customer", "rate", "joins", "stays", "basket", "size", "segment"] as const;
/** These change, and so are in a checkpoint. */
const CHANGING = ["walletCents", "satisfaction", "linesBought"] as const;
const FIELDS = [...CHANGING, ...OF_PERSONA, ...OF_SEAT] as const;
const FIELD = Object.fromEntries(FIELDS.map((name, index) => [name, index])) as Record<typeof FIELDS[number], number>;
/** The history's length, how many of its first products are only liked, then the products. */
const HISTORY_WORDS = 2 + HISTORY_LENGTH;

/** What changes of some agents' states, as a checkpoint holds it. */
export interface SavedStates extends Record<typeof CHANGING[number], Float64Array> {
  histories: Int32Array;
}

/** The packed states of a range of agents: what a turn needs of each persona, a wallet and the latest purchases. */
export class StateStore {
  readonly numbers: Float64Array;
  readonly histories: Int32Array;

  constructor(agents: number) {
    this.numbers = new Float64Array(agents * FIELDS.length);
    this.histories = new Int32Array(agents * HISTORY_WORDS);
  }

  initialise(slot: number, persona: Persona): void {
    const start = slot * FIELDS.length;
    this.numbers[start + FIELD.walletCents] = persona.budgetCents;
    for (const name of OF_PERSONA) this.numbers[start + FIELD[name]] = persona[name];
    for (const name of OF_SEAT) this.numbers[start + FIELD[name]] = persona.seat[name];
    const products = (persona.history.length ? persona.history : persona.likes).subarray(-HISTORY_LENGTH);
    this.histories[slot * HISTORY_WORDS] = products.length;
    this.histories[slot * HISTORY_WORDS + 1] = persona.history.length ? 0 : products.length;
    this.histories.set(products, slot * HISTORY_WORDS + 2);
  }

  totalWalletCents(): number {
    let total = 0;
    for (let at = FIELD.walletCents; at < this.numbers.length; at += FIELDS.length) total += this.numbers[at];
    return total;
  }

  save(first: number, end: number): SavedStates {
    const [walletCents, satisfaction, linesBought] = CHANGING.map((name) =>
      new Float64Array(end - first).map((_, at) => this.numbers[(first + at) * FIELDS.length + FIELD[name]])
    );
    const histories = this.histories.subarray(first * HISTORY_WORDS, end * HISTORY_WORDS);
    return { walletCents, satisfaction, linesBought, histories };
  }

  restore(first: number, { histories, ...saved }: SavedStates): void {
    for (const name of CHANGING) {
      // A checkpoint of format 1 has only the wallets.
      saved[name]?.forEach((value, at) => this.numbers[(first + at) * FIELDS.length + FIELD[name]] = value);
    }
    this.histories.set(histories, first * HISTORY_WORDS);
  }
}

/** One agent's state, read and written in place. */
export class AgentState {
  readonly #numbers: number;
  readonly #history: number;
  #products?: Int32Array;

  constructor(private readonly store: StateStore, slot: number) {
    this.#numbers = slot * FIELDS.length;
    this.#history = slot * HISTORY_WORDS;
  }

  get walletCents(): number {
    return this.store.numbers[this.#numbers + FIELD.walletCents];
  }

  set walletCents(cents: number) {
    this.store.numbers[this.#numbers + FIELD.walletCents] = cents;
  }

  /** With the shop, where the usual is 0. */
  get satisfaction(): number {
    return this.store.numbers[this.#numbers + FIELD.satisfaction];
  }

  set satisfaction(value: number) {
    this.store.numbers[this.#numbers + FIELD.satisfaction] = value;
  }

  /** In this run. */
  get linesBought(): number {
    return this.store.numbers[this.#numbers + FIELD.linesBought];
  }

  get budgetCents(): number {
    return this.store.numbers[this.#numbers + FIELD.budgetCents];
  }

  get pace(): number {
    return this.store.numbers[this.#numbers + FIELD.pace];
  }

  /** This and the next four are as in its `Seat`. */
  get customer(): number {
    return this.store.numbers[this.#numbers + FIELD.customer] | 0;
  }

  get basket(): number {
    return this.store.numbers[this.#numbers + FIELD.basket];
  }

  get size(): number {
    return this.store.numbers[this.#numbers + FIELD.size];
  }

  get segment(): number {
    return this.store.numbers[this.#numbers + FIELD.segment];
  }

  get custom(): Custom {
    const { numbers } = this.store;
    const start = this.#numbers;
    return {
      rate: numbers[start + FIELD.rate],
      joins: numbers[start + FIELD.joins],
      stays: numbers[start + FIELD.stays],
    };
  }

  leaning(name: typeof LEANINGS[number]): number {
    // Quicker than a look-up by name.
    let at = 0;
    while (at < LEANINGS.length && LEANINGS[at] !== name) at++;
    return this.store.numbers[this.#numbers + FIELD[LEANINGS[0]] + at];
  }

  /** The products that stand for its taste, oldest first: any that it only likes, then its latest purchases. */
  get history(): Int32Array {
    const { histories } = this.store;
    return this.#products ??= histories.subarray(this.#history + 2, this.#history + 2 + histories[this.#history]);
  }

  /** The last product of its history. */
  get latest(): number {
    const { histories } = this.store;
    return histories[this.#history + 1 + histories[this.#history]];
  }

  /** Its latest purchases, from before the run and in it, oldest first. */
  get owned(): Int32Array {
    return this.history.subarray(this.store.histories[this.#history + 1]);
  }

  owns(product: number): boolean {
    const { histories } = this.store;
    const first = this.#history + 2;
    for (let at = first + histories[this.#history + 1]; at < first + histories[this.#history]; at++) {
      if (histories[at] === product) return true;
    }
    return false;
  }

  addPurchase(product: number): void {
    const { histories } = this.store;
    const first = this.#history + 2;
    this.#products = undefined;
    this.store.numbers[this.#numbers + FIELD.linesBought]++;
    if (histories[this.#history] === HISTORY_LENGTH) {
      histories.copyWithin(first, first + 1, first + HISTORY_LENGTH);
      histories[this.#history]--;
      if (histories[this.#history + 1] > 0) histories[this.#history + 1]--;
    }
    histories[first + histories[this.#history]++] = product;
  }
}
