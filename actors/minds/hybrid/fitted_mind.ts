import { isTip } from "../../../memory/agent_memory.ts";
import { NONE } from "../../../world/catalogue.ts";
import { Purpose, type Random } from "../../../world/random.ts";
import { recent } from "../../../world/shop/recommenders.ts";
import type { Query } from "../../../world/shop/storefront.ts";
import type { Agent } from "../../agent.ts";
import { byChance } from "../../asking.ts";
import type { Message, Words } from "../../messages.ts";
import type {
  Answer,
  Errand,
  Goal,
  MindContext,
  Move,
  Occasion,
  Opinion,
  Page,
  Plan,
  Question,
  Speech,
  Verdict,
  Viewing,
  YesOrNo,
} from "../../mind.ts";
import { errandsOf, suggestionsFor } from "../llm/shopping_list.ts";
import { LocalMind } from "../local/local_mind.ts";
import { COMMENTS, PHRASES, PITCHES, SMALL_TALK } from "../local/phrases.ts";
import type { Learnt, Search } from "./learner.ts";
import { ProductFeatures } from "./product_features.ts";
import * as questions from "./questions.ts";
import { FittedChoice } from "./weights.ts";
import { fittedChance, isYesOrNo, nameInFit } from "./yes_or_no.ts";

const mind = "fitted";
const reason = "It was drawn from the fit to the panel's answers.";

/**
 * The crowd of a hybrid run. It draws its answers from the fit to the panel's, and is the local mind, under that name,
 * in whatever has not been learnt. It is not a language model.
 */
export class FittedMind extends LocalMind {
  readonly #features: ProductFeatures;
  readonly #products: number;
  readonly #choices = new Map<string, FittedChoice>();
  #weights: Learnt["weights"] = {};
  #searches: Search[] = [];

  constructor(context: MindContext) {
    super(context);
    this.#features = new ProductFeatures(context.world, context.scenario);
    this.#products = context.world.products.length;
  }

  adopt({ weights, searches }: Learnt): void {
    for (const [question, fitted] of Object.entries(weights)) {
      if (!isYesOrNo(question)) this.#choices.set(question, new FittedChoice(fitted!, this.#features, this.#products));
    }
    this.#weights = weights;
    this.#searches = searches;
  }

  #draw(agent: Agent, situation: questions.Situation, random: Random): questions.Option | undefined {
    return this.#choices.get(situation.question)?.draw(agent, situation, random);
  }

  override nameFor(agent: Agent): string {
    return this.#choices.has("plan") ? mind : super.nameFor(agent);
  }

  override plan(agent: Agent, goals: Goal[]): Answer<Plan> {
    const random = agent.random(Purpose.plan);
    const goal = this.#draw(agent, questions.planning(agent, goals), random)?.action;
    if (!goal) return super.plan(agent, goals);
    if (goal === "search") return { mind, reason, goal: "shop", query: this.#query(agent, random) };
    return { mind, reason, goal: goal as Goal, query: undefined };
  }

  override errands(agent: Agent, plan: Plan): Errand[][] {
    if (plan.mind !== mind) return super.errands(agent, plan);
    const random = agent.random(Purpose.needs);
    const list = suggestionsFor(agent).filter((product) =>
      this.#draw(agent, questions.listing(agent, product), random.branch(product))?.action === "yes"
    );
    return errandsOf(agent, { ...plan, list });
  }

  /** A borrowed search starts from any product of its first page, so that a few queries do not steer a whole crowd. */
  #query(agent: Agent, random: Random): Query {
    const aim = this.#draw(agent, questions.searching(agent), random.branch(0))?.action;
    if (aim === "other" && this.#searches.length > 0) {
      const { text, found } = random.branch(1).pick(this.#searches);
      return { text, product: random.pick(found) };
    }
    const product = aim === "heard"
      ? questions.latestHeard(agent, isTip)!.product
      : recent(agent.state.history, random.branch(1));
    return { text: agent.shop.products[product].title, product };
  }

  override browse(agent: Agent, page: Page): Answer<Move> {
    if (agent.errand?.wanted) return { ...super.browse(agent, page) as Move, mind: this.nameFor(agent) };
    // The fit takes each look at a page for a choice of its own, so each has its own whims.
    const random = agent.random(Purpose.choice).branch(page.products[0]).branch(page.products.length);
    const chosen = this.#draw(agent, questions.browsing(agent, page), random);
    if (!chosen) return super.browse(agent, page);
    const { action, product } = chosen;
    if (action === "view") return { mind, reason, action, product };
    if (action === "search") return { mind, reason, action, query: this.#query(agent, random) };
    return { mind, reason, action: action as "next" | "leave" };
  }

  override consider(agent: Agent, product: number): Answer<Verdict> {
    if (agent.errand?.wanted) return { ...super.consider(agent, product) as Verdict, mind: this.nameFor(agent) };
    const random = agent.random(Purpose.choice).branch(product);
    const chosen = this.#draw(agent, questions.considering(agent, product), random);
    if (!chosen) return super.consider(agent, product);
    const buy = chosen.action === "buy";
    return {
      mind,
      reason,
      buy,
      more: buy && this.#draw(agent, questions.continuing(agent), random.branch(0))?.action === "yes",
    };
  }

  override judge(agent: Agent, bought: number): Answer<Opinion> {
    const random = agent.random(Purpose.review).branch(bought);
    const chosen = this.#draw(agent, questions.rating(agent, bought), random);
    if (!chosen) return super.judge(agent, bought);
    const stars = Number(chosen.action);
    const publishes = this.#draw(agent, questions.publishing(agent, stars), random.branch(0))?.action === "yes";
    return { mind, reason, stars, review: publishes ? random.branch(1).pick(PHRASES.review[stars - 1]) : undefined };
  }

  override speak(agent: Agent, occasion: Occasion): Answer<Speech> {
    const random = agent.random(Purpose.talk).branch(agent.id);
    if (occasion.kind === "stream") {
      const speech = this.#opine(agent, occasion.products[0], "stream", random);
      return speech ? { ...speech, words: random.pick(PITCHES) } : super.speak(agent, occasion);
    }
    const topic = this.#draw(agent, questions.broaching(agent, occasion.kind === "post"), random)?.action;
    if (topic === "none") return { mind, reason, product: NONE, stance: 0, words: SMALL_TALK };
    // The model is offered the last two of its products.
    const product = topic === "heard"
      ? questions.latestHeard(agent)!.product
      : random.branch(0).pick(agent.state.history.subarray(-2));
    return (topic ? this.#opine(agent, product, occasion.kind, random) : undefined) ?? super.speak(agent, occasion);
  }

  override reply(agent: Agent, chat: Message): Answer<Speech> {
    const random = agent.random(Purpose.talk).branch(chat.from);
    const speech = agent.state.owned.includes(chat.product)
      ? this.#opine(agent, chat.product, "reply", random)
      : undefined;
    return speech ?? super.reply(agent, chat);
  }

  #opine(agent: Agent, product: number, occasion: string, random: Random): Speech | undefined {
    const chosen = this.#draw(agent, questions.opining(agent, product, occasion), random.branch(1));
    if (!chosen) return;
    const stance = Number(chosen.action) - 3;
    const templates = PHRASES[agent.state.history.includes(product) ? "own" : "heard"][stance + 2];
    const words = (occasion === "reply" ? undefined : retell(agent, product, stance)) ??
      random.branch(2).pick(templates);
    return { mind, reason, product, stance, words };
  }

  override watch(agent: Agent, stream: Message, offered: number[]): Answer<Viewing> {
    const random = agent.random(Purpose.watch).branch(stream.from);
    const chosen = this.#draw(agent, questions.watching(agent, stream, offered), random);
    if (!chosen) return super.watch(agent, stream, offered);
    const comment = chosen.action === "comment" ? random.branch(0).pick(COMMENTS) : undefined;
    return { mind, reason, watch: chosen.action !== "skip", comment, buy: chosen.product };
  }

  override yesOrNo(agent: Agent, question: Question): Answer<YesOrNo> {
    const weights = this.#weights[nameInFit(question)];
    if (!weights) return super.yesOrNo(agent, question);
    return { ...byChance(agent, { ...question, chance: fittedChance(question, weights) }, mind), reason };
  }
}

/** Passes on what the model wrote of a product, if it agrees. The note goes along, so nobody embeds it again. */
function retell(agent: Agent, product: number, stance: number): Words | undefined {
  const memory = agent.memory.latestAbout(product, (memory) => memory.stance === stance && memory.note !== undefined);
  return memory && { text: memory.note!.text, impression: { importance: memory.importance, note: memory.note } };
}
