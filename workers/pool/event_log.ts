import { NONE } from "../../world/catalogue.ts";
import type { Channel, Decision, EventDetails, EventKind } from "../../world/events.ts";
import { coded, Dictionary, type Table } from "../store/columns.ts";
import { Rows } from "./rows.ts";

// A row: agent, kind, product, peer, channel, stars, mind, text, reason.
const WIDTH = 9;

/** Events as rows of numbers, in whatever order their answers came. Particulars go into the last row. */
export class EventLog implements EventDetails {
  readonly rows = new Rows(WIDTH);
  readonly #kinds = new Dictionary();
  readonly #channels = new Dictionary();
  readonly #minds = new Dictionary();
  #texts = new Dictionary();
  #reasons = new Dictionary();
  #last = 0;

  clear(): void {
    this.rows.count = 0;
    this.#texts = new Dictionary();
    this.#reasons = new Dictionary();
  }

  add(agent: number, kind: EventKind, { mind, reason }: Decision): this {
    const start = this.#last = this.rows.add();
    const row = this.rows.words;
    row[start] = agent;
    row[start + 1] = this.#kinds.code(kind);
    row[start + 2] =
      row[start + 3] =
      row[start + 4] =
      row[start + 5] =
      row[start + 7] =
        NONE;
    row[start + 6] = this.#minds.code(mind);
    row[start + 8] = this.#reasons.code(reason);
    return this;
  }

  product(product: number): this {
    return this.#set(2, product);
  }

  peer(agent: number): this {
    return this.#set(3, agent);
  }

  channel(channel: Channel): this {
    return this.#set(4, this.#channels.code(channel));
  }

  stars(stars: number): this {
    return this.#set(5, stars);
  }

  text(text = ""): this {
    return this.#set(7, this.#texts.code(text));
  }

  #set(field: number, value: number): this {
    this.rows.words[this.#last + field] = value;
    return this;
  }

  /** The rows that begin at `starts`, which hold each agent's together. */
  table(round: number, starts: Int32Array, productIds: string[]): Table {
    const [agents, kinds, products, peers, channels, stars, minds, texts, reasons] = this.rows.columns(starts);
    return {
      round: { integers: new Int32Array(agents.length).fill(round) },
      agent_id: { integers: agents },
      step: { integers: stepsOf(agents) },
      kind: coded(kinds, this.#kinds.texts),
      product_id: coded(products, productIds),
      peer_id: { integers: peers, nullable: true },
      channel: coded(channels, this.#channels.texts),
      stars: { integers: stars, nullable: true },
      mind: coded(minds, this.#minds.texts),
      text: coded(texts, this.#texts.texts),
      reason: coded(reasons, this.#reasons.texts),
    };
  }
}

function stepsOf(agents: Int32Array): Int32Array {
  const steps = new Int32Array(agents.length);
  for (let row = 1; row < steps.length; row++) {
    steps[row] = Number(agents[row] === agents[row - 1]) * (steps[row - 1] + 1);
  }
  return steps;
}
