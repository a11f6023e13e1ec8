// A user's recommender module. It is not type-checked, may be async, and may throw.
import { StopError } from "../../world/errors.ts";
import { Purpose, Random } from "../../world/random.ts";
import type { Recommender, RecommenderContext, RecommenderFactory, Shopper } from "../../world/shop/recommenders.ts";
import { LONGEST_SLATE } from "../../world/shop/slates.ts";
import { moduleFailure } from "./modules.ts";
import { strayErrorsOf } from "./stray_errors.ts";

const SHOPPERS_AT_ONCE = 256;

export interface Audience {
  /** Those who may look at a page in this round. */
  shoppers(): Shopper[];
  /** The most products that one of them can see in a visit. */
  slateSize: number;
  timeoutSeconds: number;
}

/** The module's recommender for a round. An async one is asked ahead, once for each shopper. */
export async function ownRecommender(
  path: string,
  factory: RecommenderFactory,
  context: RecommenderContext,
  audience: Audience,
): Promise<Recommender> {
  const fail = (cause: unknown): never => {
    throw moduleFailure("recommender", path, cause);
  };
  const strays = strayErrorsOf(path);
  strays.throwIfAny();
  const inTime = <Value>(answer: Promise<Value>): Promise<Value> => {
    const { promise, reject } = Promise.withResolvers<never>();
    const late =
      `The recommender "${path}" gave no answer in ${audience.timeoutSeconds} s (shop.recommenderTimeoutSeconds).`;
    const timer = setTimeout(() => reject(new StopError(late)), 1000 * audience.timeoutSeconds);
    return Promise.race([strays.race(answer), promise]).finally(() => clearTimeout(timer));
  };
  const recommend = await inTime(Promise.try(factory, context).catch(fail));
  if (typeof recommend !== "function") fail("expected its default export to return a function");
  if (!recommend.constructor.name.startsWith("Async")) {
    return function* (shopper, random): Generator<number> {
      try {
        const list = recommend(shopper, random);
        if (list instanceof Promise) {
          list.catch(() => {});
          throw "it returned a promise, so declare it `async`";
        }
        yield* list as Iterable<number>;
      } catch (cause) {
        fail(cause);
      }
    };
  }
  const slates = new Map<number, number[]>();
  const ask = async (shopper: Shopper): Promise<void> => {
    const slate = slates.getOrInsert(shopper.id, []);
    const random = new Random(context.seed, Purpose.recommend, shopper.id, context.view.round);
    let given = 0;
    for await (const product of await recommend(shopper, random)) {
      if (!context.view.withheld[product] && !slate.includes(product)) slate.push(product);
      if (slate.length === audience.slateSize || ++given === LONGEST_SLATE) break;
    }
  };
  const shoppers = audience.shoppers();
  for (let first = 0; first < shoppers.length; first += SHOPPERS_AT_ONCE) {
    await inTime(Promise.all(shoppers.slice(first, first + SHOPPERS_AT_ONCE).map(ask)).catch(fail));
  }
  return ({ id }) => slates.get(id) ?? [];
}
