import { createHash } from "node:crypto";
import type { Learner } from "../../actors/minds/hybrid/learner.ts";
import type { Market, MarketView } from "../../actors/demand/market/market.ts";
import { isAddress } from "../../world/settings/intervention.ts";
import type { Lists } from "../../world/shop/slates.ts";
import type { Progress } from "../store/run_folder.ts";
import type { Pool } from "./pool.ts";
import { type Hosts, playPhases, type Sent } from "./round.ts";

/** A row of the `rounds` table. */
export interface Accounts {
  round: number;
  events: number;
  messages: number;
  purchases: number;
  incomeCents: number;
  revenueCents: number;
  /** In all wallets, at the end of the round. */
  walletCents: number;
  /** What the shop paid streamers. */
  feeCents: number;
}

/** What a run has come to, besides the state of its actors. */
export interface Tally extends Progress {
  walletCents: number;
}

export const UNSTARTED: Tally = { round: -1, digest: "", events: 0, messages: 0, purchases: 0, walletCents: 0 };

/** Gives the answers of a recommender at a URL. */
export type SlateSource = (url: string, round: number, visitors: () => Promise<Lists[]>) => Promise<Lists>;

/** Leads the pool's agents and the shop through rounds, and keeps their accounts. */
export class Society implements Hosts {
  constructor(
    private readonly pool: Pool,
    readonly market: Market,
    public tally: Tally,
    private readonly slatesOf: SlateSource,
    readonly learner?: Learner,
  ) {}

  get ends(): number[] {
    return this.pool.ends;
  }

  /** Round 0, in which nothing happens but the wallets are filled. */
  begin(): Promise<Accounts> {
    return this.#account({ linesSold: 0, messages: 0, revenueCents: 0, feeCents: 0 });
  }

  async playRound(): Promise<Accounts> {
    const { shop } = this.market;
    const before = shop.state.revenueCents;
    const { view, ...played } = await playPhases(this, this.market, this.tally.round + 1);
    const feeCents = [...view.bookings.values()].flat().reduce(
      (sum, booking) => sum + (booking.kind === "stream" ? booking.feeCents : 0),
      0,
    );
    return this.#account({ ...played, revenueCents: shop.state.revenueCents - before, feeCents });
  }

  async act(view: MarketView): Promise<Sent> {
    const { pool } = this;
    const { recommender, round } = view;
    if (isAddress(recommender)) {
      view.slates = await this.slatesOf(recommender, round, () => pool.each((worker) => worker.visitors(view)));
    }
    return this.#withCrowd(await pool.each((worker) => worker.act(view)));
  }

  async deliver(sent: Sent): Promise<Sent> {
    const replies = await this.pool.each((worker, index) => worker.deliver(sent.map((frames) => frames[index])));
    return this.#withCrowd(replies);
  }

  /** In a hybrid run only the panel has played the phase so far. Learns from it, and lets the crowd follow. */
  async #withCrowd(sent: Sent): Promise<Sent> {
    const { pool, learner } = this;
    if (!learner) return sent;
    const learnt = learner.learn((await pool.each((worker) => worker.takeLessons())).flat());
    return [...sent, ...await pool.each((worker) => worker.follow(learnt))];
  }

  /** Has the workers stage the round's tables, and checks their books against the shop's. */
  async #account(sums: Record<"linesSold" | "messages" | "revenueCents" | "feeCents", number>): Promise<Accounts> {
    const { linesSold, messages, revenueCents, feeCents } = sums;
    const { tally } = this;
    const round = tally.round + 1;
    const reports = await this.pool.each((worker) => worker.stageRound(round));
    const [events, purchases, income, walletCents] = (["events", "purchases", "incomeCents", "walletCents"] as const)
      .map((field) => reports.reduce((sum, report) => sum + report[field], 0));
    const incomeCents = round === 0 ? walletCents : income;
    if (purchases !== linesSold || walletCents !== tally.walletCents + incomeCents - revenueCents) {
      throw new Error(`The books of the shop and the agents differ after round ${round}.`);
    }
    this.tally = {
      round,
      digest: createHash("sha256").update([tally.digest, ...reports.flatMap(({ digests }) => digests)].join()).digest(
        "hex",
      ),
      events: tally.events + events,
      messages: tally.messages + messages,
      purchases: tally.purchases + purchases,
      walletCents,
    };
    return { round, events, messages, purchases, incomeCents, revenueCents, walletCents, feeCents };
  }
}
