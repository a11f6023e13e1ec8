import { createHash } from "node:crypto";
import { transfer } from "comlink";
import { type Message, NO_WORDS, SHOP } from "../../actors/messages.ts";
import type { Learner } from "../../actors/minds/hybrid/learner.ts";
import type { Shop } from "../../world/shop.ts";
import type { Progress } from "../store/run_folder.ts";
import { buffersOf, type Frame, Mailboxes, Outbox } from "./mail.ts";
import type { Pool } from "./pool.ts";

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

/** Leads the agents and the shop through rounds. Each phase ends at a barrier, where the mail changes hands. */
export class Society {
  #messages = 0;

  constructor(private readonly pool: Pool, readonly shop: Shop, public tally: Tally, readonly learner?: Learner) {}

  /** Round 0, in which nothing happens but the wallets are filled. */
  begin(): Promise<Accounts> {
    return this.#account(0, 0, 0);
  }

  async playRound(): Promise<Accounts> {
    const { pool, shop } = this;
    const view = shop.open(this.tally.round + 1);
    const before = shop.state.revenueCents;

    const acted = await this.#withCrowd(await pool.each((worker) => worker.act(view)));
    const answered = await this.#deliver(acted);

    const orders = this.#shopMail([...acted, ...answered])
      .map(({ from, product, words }) => ({ agent: from, product, discount: words.discount ?? 0 }));
    const refused = shop.settle(orders, view);
    const answers = new Outbox(pool.ends);
    for (const order of orders) {
      const statement = { product: order.product, stance: 0, words: NO_WORDS };
      answers.send(order.agent, SHOP, refused.has(order) ? "sold_out" : "receipt", statement);
    }

    const closed = await this.#deliver([answers.frames(), ...answered]);
    shop.publish(
      this.#shopMail(closed).map(({ product, stance, words }) => ({ product, stars: stance + 3, text: words.text })),
    );

    const feeCents = [...view.bookings.values()].flat().reduce(
      (sum, booking) => sum + (booking.kind === "stream" ? booking.feeCents : 0),
      0,
    );
    return this.#account(orders.length - refused.size, shop.state.revenueCents - before, feeCents);
  }

  /** @param sent By sender, its frame for each worker. */
  async #deliver(sent: Frame[][]): Promise<Frame[][]> {
    const replies = await this.pool.each((worker, index) => {
      const frames = sent.map((frames) => frames[index]);
      this.#messages += frames.reduce((sum, { count }) => sum + count, 0);
      return worker.deliver(transfer(frames, buffersOf(frames)));
    });
    return this.#withCrowd(replies);
  }

  /** In a hybrid run only the panel has played the phase so far. Learns from it, and lets the crowd follow. */
  async #withCrowd(sent: Frame[][]): Promise<Frame[][]> {
    const { pool, learner } = this;
    if (!learner) return sent;
    const learnt = learner.learn((await pool.each((worker) => worker.takeLessons())).flat());
    return [...sent, ...await pool.each((worker) => worker.follow(learnt))];
  }

  #shopMail(sent: Frame[][]): Message[] {
    const mail = new Mailboxes(sent.map((frames) => frames.at(-1)!), SHOP, SHOP + 1).of(SHOP);
    this.#messages += mail.length;
    return mail;
  }

  /** Has the workers stage the round's tables, and checks their books against the shop's. */
  async #account(unitsSold: number, revenueCents: number, feeCents: number): Promise<Accounts> {
    const { tally } = this;
    const round = tally.round + 1;
    const reports = await this.pool.each((worker) => worker.stageRound(round));
    const [events, purchases, income, walletCents] = (["events", "purchases", "incomeCents", "walletCents"] as const)
      .map((field) => reports.reduce((sum, report) => sum + report[field], 0));
    const incomeCents = round === 0 ? walletCents : income;
    if (purchases !== unitsSold || walletCents !== tally.walletCents + incomeCents - revenueCents) {
      throw new Error(`The books of the shop and the agents differ after round ${round}.`);
    }
    const messages = this.#messages;
    this.#messages = 0;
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
