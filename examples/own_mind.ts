// A mind of your own: deno task simulate --set mind.module=examples/own_mind.ts
import { type Agent, type Answer, LocalMind, type MindFactory, type Move, type Page, type Verdict } from "lmagent";

/**
 * On each of the local mind's errands, it looks at the cheapest thing on the page that it does not own, and buys the
 * usual quantity unless the reviews are bad.
 */
class BargainHunter extends LocalMind {
  /** Every event that it decides carries this label. */
  protected override name = "bargain hunter";

  override browse({ shop, state }: Agent, { products }: Page): Answer<Move> {
    const priceOf = (product: number): number => shop.priceCents(product) ?? Number.MAX_SAFE_INTEGER;
    const [product] = products.filter((each) => !state.owned.includes(each)).sort((a, b) => priceOf(a) - priceOf(b));
    if (product === undefined) return { mind: this.name, reason: "I own all of these.", action: "leave" };
    return { mind: this.name, reason: "It is the cheapest here.", action: "view", product };
  }

  override consider({ shop }: Agent, product: number): Answer<Verdict> {
    const buy = (shop.rating(product) ?? 3) >= 3;
    return { mind: this.name, reason: buy ? "A bargain." : "Cheap, but badly rated.", buy };
  }
}

const makeMind: MindFactory = (context) => new BargainHunter(context);

export default makeMind;
