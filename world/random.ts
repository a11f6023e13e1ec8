/** What a draw is for. Each purpose has its own stream, so one more draw for one never shifts another. */
export const Purpose = {
  network: 1,
  fans: 2,
  customers: 3,
  persona: 4,
  plan: 5,
  recommend: 6,
  choice: 7,
  step: 8,
  talk: 9,
  watch: 10,
  review: 11,
  forget: 12,
  lot: 13,
  intervention: 14,
  order: 15,
  panel: 16,
  fit: 17,
  validation: 18,
  study: 19,
  visits: 20,
  needs: 21,
  response: 22,
  terms: 23,
  date: 24,
  quality: 25,
  position: 26,
} as const;

/** A bijective scramble of 32 bits. */
export function scramble(value: number): number {
  value = Math.imul(value ^ (value >>> 16), 0x21f0aaad);
  value = Math.imul(value ^ (value >>> 15), 0x735a2d97);
  return value ^ (value >>> 15);
}

/**
 * Randomness keyed by seed, purpose, agent and round. A draw depends on its key alone, so neither the order of work
 * nor the number of workers can change it, and the arms of an experiment share their luck. The key is 64 bits wide:
 * a million agents over ten rounds would collide in 32.
 */
export class Random {
  #high = 0;
  #low = 0;
  #drawn = 0;

  constructor(seed: number, purpose: number, agent = 0, round = 0) {
    const run = scramble(scramble(seed | 0) + Math.imul(purpose, 0x9e3779b9) | 0) ^ (seed / 2 ** 32 | 0);
    const left = scramble(agent ^ run);
    const right = scramble(round + Math.imul(purpose, 0x10001) + left | 0);
    this.#high = scramble(left + scramble(seed ^ right) | 0);
    this.#low = right;
  }

  /** The uniform draw in (0, 1) that belongs to `item`, such as a product, whatever else was drawn. */
  at(item: number): number {
    const first = scramble(this.#high + Math.imul(item, 0x9e3779b9) | 0);
    return ((scramble(first ^ this.#low) >>> 0) + 0.5) / 2 ** 32;
  }

  /** Turns this stream into one of its own for `item`, such as the friend who is being answered. */
  branch(item: number): this {
    this.#low = scramble(this.#low + scramble(item + 1) | 0);
    return this;
  }

  /** The standard Gumbel draw that belongs to `item`: the noise of a logit choice. */
  gumbelAt(item: number): number {
    return -Math.log(-Math.log(this.at(item)));
  }

  /** The next uniform draw in (0, 1). */
  next(): number {
    return this.at(~this.#drawn++);
  }

  /** A whole number from 0 up to, but not including, `limit`. */
  below(limit: number): number {
    return Math.floor(this.next() * limit);
  }

  pick<T>(items: ArrayLike<T>): T {
    return items[this.below(items.length)];
  }

  normal(): number {
    return Math.sqrt(-2 * Math.log(this.next())) * Math.cos(2 * Math.PI * this.next());
  }

  /** A count with this mean. The same draw gives no smaller a count for a larger mean, so arms keep their luck. */
  poisson(mean: number): number {
    if (mean > 500) return Math.round(mean + Math.sqrt(mean) * this.normal());
    let left = this.next();
    // The chance of none is at least this, which is quicker to tell.
    if (left < 1 - mean) return 0;
    let chance = Math.exp(-mean);
    let count = 0;
    while ((left -= chance) > 0 && chance > 0) chance *= mean / ++count;
    return count;
  }

  /** An index drawn in proportion to weights, given as their running totals. */
  weighted(totals: ArrayLike<number>): number {
    let low = 0;
    let high = totals.length - 1;
    const target = this.next() * totals[high];
    while (low < high) {
      const middle = (low + high) >>> 1;
      if (totals[middle] > target) high = middle;
      else low = middle + 1;
    }
    return low;
  }

  /** The numbers from 0 up to `count`, in random order. */
  permutation(count: number): Int32Array {
    const order = new Int32Array(count);
    for (let index = 0; index < count; index++) {
      const other = this.below(index + 1);
      order[index] = order[other];
      order[other] = index;
    }
    return order;
  }
}
