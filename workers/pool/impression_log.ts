import { coded, type Table } from "../store/columns.ts";
import type { Shard } from "../store/layout.ts";
import { groupByAgent, Rows } from "./rows.ts";

export const CHANNELS = ["recommender", "search", "filler"];
// A page: agent, channel, where its products start, how many they are, and a bit for each that was viewed, bought, or filler.
const [PAGE_WIDTH, START, LENGTH, VIEWED, BOUGHT, FILLER] = [7, 2, 3, 4, 5, 6];

/** The pages that a worker's agents were shown in one round, and what they did with them. */
export class ImpressionLog {
  readonly #pages = new Rows(PAGE_WIDTH);
  readonly #products = new Rows(1);

  clear(): void {
    this.#pages.count = this.#products.count = 0;
  }

  /** Returns the page's number in this log. */
  show(agent: number, channel: "recommender" | "search", products: number[], filler?: number[]): number {
    const start = this.#pages.add();
    const page = this.#pages.words;
    page[start] = agent;
    page[start + 1] = channel === "search" ? 1 : 0;
    page[start + START] = this.#products.count;
    page[start + LENGTH] = products.length;
    page[start + VIEWED] = page[start + BOUGHT] = page[start + FILLER] = 0;
    for (let at = 0; at < products.length; at++) {
      const place = this.#products.add();
      this.#products.words[place] = products[at];
      if (filler?.includes(products[at])) page[start + FILLER] |= 1 << at;
    }
    return start;
  }

  mark(page: number, product: number, deed: "viewed" | "bought"): void {
    const { words } = this.#pages;
    const place = this.#products.words.indexOf(product, words[page + START]) - words[page + START];
    words[page + (deed === "viewed" ? VIEWED : BOUGHT)] |= 1 << place;
  }

  /** Each shard's table: by agent, and one agent's pages as it saw them. */
  *tables(round: number, shards: Shard[], productIds: string[]): Generator<{ shard: Shard; impressions: Table }> {
    const firstAgent = shards[0].first;
    const { offsets, starts } = groupByAgent(this.#pages.used, PAGE_WIDTH, firstAgent, shards.at(-1)!.end);
    for (const shard of shards) {
      const pages = starts.subarray(offsets[shard.first - firstAgent], offsets[shard.end - firstAgent]);
      yield { shard, impressions: this.#table(round, pages, productIds) };
    }
  }

  #table(round: number, starts: Int32Array, productIds: string[]): Table {
    const [{ words }, { words: shown }] = [this.#pages, this.#products];
    const length = starts.reduce((rows, start) => rows + words[start + LENGTH], 0);
    const [agents, pages, positions, products, channels] = Array.from({ length: 5 }, () => new Int32Array(length));
    const [viewed, bought] = [new Uint8Array(length), new Uint8Array(length)];
    let [row, page] = [0, 0];
    for (let at = 0; at < starts.length; at++) {
      const start = starts[at];
      page = at > 0 && words[starts[at - 1]] === words[start] ? page + 1 : 1;
      for (let place = 0; place < words[start + LENGTH]; place++, row++) {
        agents[row] = words[start];
        pages[row] = page;
        positions[row] = place + 1;
        products[row] = shown[words[start + START] + place];
        channels[row] = words[start + FILLER] >> place & 1 ? CHANNELS.indexOf("filler") : words[start + 1];
        viewed[row] = words[start + VIEWED] >> place & 1;
        bought[row] = words[start + BOUGHT] >> place & 1;
      }
    }
    return {
      round: { integers: new Int32Array(length).fill(round) },
      agent_id: { integers: agents },
      page: { integers: pages },
      position: { integers: positions },
      product_id: coded(products, productIds),
      channel: coded(channels, CHANNELS),
      viewed: { flags: viewed },
      bought: { flags: bought },
    };
  }
}
