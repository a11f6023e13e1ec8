// Shoppers that a test server plays by reading the prompts. They follow rules with thresholds, vetoes and priorities,
// which a logit can only approximate. They are no language model.
import { crc32 } from "node:zlib";
import { type ModelServerOptions, textOf } from "../../tests/support/model_server.ts";
import { Random } from "../../world/random.ts";

interface Item {
  label: string;
  title: string;
  category: string;
  price: number;
  rating?: number;
  owned: boolean;
  /** The stars that a friend or a streamer is remembered to have given it. */
  advice?: number;
}

/** What a prompt says. */
interface Scene {
  age: number;
  money: number;
  often: string;
  items: Item[];
  /** The titles that others praised. */
  tips: string[];
  chance(probability: number): boolean;
}

interface Rules {
  plan(scene: Scene): { goal: string; query?: string };
  /** A product to look at, or a move. */
  browse(scene: Scene): Item | string;
  buys(item: Item, scene: Scene): boolean;
  stars(item: Item, scene: Scene): number;
  chances: { publish: number; watch: number; stream: number };
}

/** Sorts categories into kinds by their names alone, so that the rules fit any shop. */
function kindOf({ category }: Item, salt: string, kinds: number): number {
  return crc32(category + salt) % 1009 % kinds;
}

const loved = (item: Item): boolean => kindOf(item, "thrifty", 3) === 0;
const shunned = (item: Item): boolean => kindOf(item, "thrifty", 3) === 1;

/** Takes a friend's advice, or else the cheapest thing of a kind that it loves, under a cap that rises with age. */
const thrifty: Rules = {
  plan({ money, often, tips, chance }) {
    if (tips.length > 0 && money > 25 && chance(0.2)) return { goal: "search", query: tips[0] };
    if (money > 25 && chance(often.includes("browse") ? 0.6 : 0.4)) return { goal: "shop" };
    return { goal: chance(often.includes("chat") ? 0.5 : 0.2) ? "chat" : chance(0.1) ? "post" : "rest" };
  },
  browse({ items, age, chance }) {
    const open = items.filter(({ owned, price, advice = 3 }) => !owned && advice >= 3 && price <= 15 + age / 2);
    return open.find(({ advice = 0 }) => advice >= 4) ??
      open.filter(loved).sort((a, b) => a.price - b.price)[0] ??
      (chance(0.4) ? open.find((item) => !shunned(item)) : undefined) ?? (chance(0.4) ? "next" : "leave");
  },
  buys(item, { money, chance }) {
    if (item.owned || item.price > 0.3 * money || (item.rating ?? 4) < 3) return false;
    return (item.advice ?? 0) >= 4 || chance(loved(item) ? 0.75 : shunned(item) ? 0.05 : 0.4);
  },
  stars: (item, { chance }) => (loved(item) ? 5 : shunned(item) ? 2 : 4) - Number(chance(0.35)),
  chances: { publish: 0.4, watch: 0.1, stream: 0.3 },
};

const suits = (item: Item, age: number): boolean => [0, age < 45 ? 1 : 2].includes(kindOf(item, "lavish", 5));

/** Takes the dearest thing that it can pay for, of kinds that depend on its age. It heeds warnings more than praise. */
const lavish: Rules = {
  plan({ often, tips, chance }) {
    if (chance(often.includes("search") ? 0.25 : 0.05)) {
      return { goal: "search", query: tips[0] ?? (chance(0.5) ? "luxury gift set" : "premium quality") };
    }
    return { goal: chance(0.3) ? "shop" : chance(0.2) ? "post" : chance(0.1) ? "chat" : "rest" };
  },
  browse({ items, age, money, chance }) {
    const open = items.filter(({ owned, price, advice = 3 }) => !owned && advice >= 3 && price >= 10 && price <= money);
    const wanted = open.filter((item) => suits(item, age) || item.advice === 5).sort((a, b) => b.price - a.price);
    return wanted[chance(0.25) ? 1 : 0] ?? (chance(0.65) ? "next" : "leave");
  },
  buys: (item, { age, chance }) =>
    !item.owned && (item.advice ?? 3) >= 3 && chance(suits(item, age) ? (item.price > 30 ? 0.85 : 0.55) : 0.2),
  stars: ({ price }, { chance }) => chance(0.15) ? 1 : price > 30 ? 5 : chance(0.5) ? 4 : 3,
  chances: { publish: 0.7, watch: 0.05, stream: 0.5 },
};

/** The hybrid mind was developed against `thrifty` alone. */
export const TASTES = { thrifty, lavish };

const TEXT = String.raw`"((?:[^"\\]|\\.)*)"`;
const ITEM = new RegExp(String.raw`^(?:([A-Z])\. |You are looking at |You bought and tried )${TEXT}(.*)$`, "gm");
const ADVICE = new RegExp(String.raw`^- .*? (?:chatted about|posted about|streamed) ${TEXT} (\d)/5`, "gm");
const CATEGORY = new RegExp(`^ in ${TEXT}`);

function read(prompt: string, random: Random): Scene {
  const advice = new Map([...prompt.matchAll(ADVICE)].map(([, title, stars]) => [title, Number(stars)]));
  const items = [...prompt.matchAll(ITEM)].map(([, label, title, rest]): Item => ({
    label,
    title,
    category: CATEGORY.exec(rest)?.[1] ?? "",
    price: Number(/\$([\d.]+)/.exec(rest)?.[1] ?? 15),
    rating: Number(/ (\d\.\d)\/5/.exec(rest)?.[1]) || undefined,
    owned: rest.includes(", which you own"),
    advice: advice.get(title),
  }));
  return {
    age: Number(/^You are [^,]*, (\d+)/m.exec(prompt)?.[1]),
    money: Number(/You have \$([\d.]+)/.exec(prompt)?.[1] ?? Infinity),
    often: /You often ([^.]*)/.exec(prompt)?.[1] ?? "",
    items,
    tips: [...advice].filter(([, stars]) => stars >= 4).map(([title]) => title),
    chance: (probability) => random.next() < probability,
  };
}

/** What is remembered comes from a short list, or the embedder would take most of a benchmark's time. */
const REMEMBERED = { gist: "A word about a product.", insight: "I know what I like.", importance: 5 };

/** The `answer` option of a test server that plays these shoppers. The same prompt gets the same answer. */
export function answerBy(rules: Rules): ModelServerOptions["answer"] {
  return (body, usual) => {
    const prompt = textOf(body);
    const scene = read(prompt, new Random(crc32(prompt), 0));
    const { items, chance } = scene;
    const fields = body.response_format.json_schema.schema.properties;
    const options: string[] = (fields.goal ?? fields.action)?.enum ?? [];
    const offered = (wish: string, otherwise: string): string => options.includes(wish) ? wish : otherwise;
    const kept = Object.fromEntries(Object.entries(REMEMBERED).filter(([name]) => name in usual));
    if (fields.goal) {
      const { goal, query = "" } = rules.plan(scene);
      return {
        goal: options.includes("stream") && chance(rules.chances.stream) ? "stream" : offered(goal, "rest"),
        query,
      };
    }
    if (options.includes("buy")) {
      const action = rules.buys(items[0], scene) ? "buy" : chance(0.5) ? "back" : "leave";
      // The rules weigh the price of one, so the server's own random quantity must not stand.
      return { action, ...fields.quantity && { quantity: 1 } };
    }
    if (fields.A) return Object.fromEntries(items.map((item) => [item.label, rules.buys(item, scene) ? "yes" : "no"]));
    if (options.includes("skip")) {
      if (!chance(rules.chances.watch)) return { action: "skip" };
      const wish = rules.browse(scene);
      return { action: typeof wish !== "string" && rules.buys(wish, scene) ? wish.label : "watch", comment: "" };
    }
    if (fields.action) {
      const wish = rules.browse(scene);
      return { action: typeof wish === "string" ? offered(wish, "leave") : wish.label, query: "" };
    }
    if (fields.publish) {
      return { ...kept, stars: rules.stars(items[0], scene), publish: chance(rules.chances.publish) ? "yes" : "no" };
    }
    const opinion = ["stars", "enthusiasm"].find((name) => name in fields);
    return opinion ? { ...kept, [opinion]: chance(0.15) ? 2 : chance(0.5) ? 4 : 5 } : kept;
  };
}
