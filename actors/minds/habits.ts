/** How often a shop's agents buy. */
export interface Habits {
  /** Purchases by the average agent in a round. */
  purchaseRate: number;
  /** The share of visits that end in a purchase. Order files cannot reveal it. */
  conversion: number;
  /** The utility of buying nothing, set so that visits convert at that rate. */
  reservation: number;
}

export const DEFAULT_HABITS: Habits = { purchaseRate: 0.15, conversion: 0.35, reservation: 0 };
