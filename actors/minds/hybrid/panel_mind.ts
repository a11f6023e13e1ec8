import { isTip } from "../../../memory/agent_memory.ts";
import { NONE } from "../../../world/catalogue.ts";
import type { Decision } from "../../../world/events.ts";
import { nearest } from "../../../world/text/meaning.ts";
import type { Random } from "../../../world/random.ts";
import type { Query } from "../../../world/shop/storefront.ts";
import { Agent } from "../../agent.ts";
import type { Message } from "../../messages.ts";
import type {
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
import { LlmMind } from "../llm/llm_mind.ts";
import { suggestionsFor } from "../llm/shopping_list.ts";
import { LocalMind } from "../local/local_mind.ts";
import type { Lesson } from "./learner.ts";
import { ProductFeatures } from "./product_features.ts";
import * as questions from "./questions.ts";
import { rowsOf } from "./weights.ts";
import { nameInFit, yesOrNoRows } from "./yes_or_no.ts";

/** How often the local mind is asked a question, to find the chances of its answers. */
const LOCAL_DRAWS = 48;

/** An answer in the terms of its question: an action, and the product where options differ by product. */
type Reading = [action: string, product?: number];

const readPlan = ({ goal, query }: Plan): Reading => [query ? "search" : goal];
const readMove = (move: Move): Reading => move.action === "view" ? ["view", move.product] : [move.action];
const readVerdict = ({ buy }: Verdict): Reading => [buy ? "buy" : "pass"];
const readStars = ({ stars }: Opinion): Reading => [String(stars)];
const readViewing = ({ watch, comment, buy }: Viewing): Reading =>
  buy !== NONE ? ["buy", buy] : [comment ? "comment" : watch ? "watch" : "skip"];

/** The same agent with other luck. */
class Twin extends Agent {
  constructor(agent: Agent, private readonly draw: number) {
    super(agent.id, agent.stage);
  }

  override random(purpose: number): Random {
    return super.random(purpose).branch(~this.draw - 1);
  }
}

/** The language model's mind, which also writes each of its decisions down as a lesson. */
export class PanelMind extends LlmMind {
  /** Of the current phase, in the order that answers came. */
  readonly lessons: Lesson[] = [];
  readonly #local: LocalMind;
  readonly #features: ProductFeatures;
  readonly #world: MindContext["world"];

  constructor(context: MindContext) {
    super(context);
    this.#local = new LocalMind(context);
    this.#features = new ProductFeatures(this.#world = context.world, context.scenario);
  }

  override async plan(agent: Agent, goals: Goal[]): Promise<Plan> {
    const plan = await super.plan(agent, goals);
    const local = (twin: Agent): Reading => readPlan(this.#local.plan(twin, goals) as Plan);
    this.#note(agent, plan, questions.planning(agent, goals), readPlan(plan), local);
    if (plan.query) this.#noteSearch(agent, plan, plan.query);
    for (const product of plan.list ? suggestionsFor(agent) : []) {
      this.#note(agent, plan, questions.listing(agent, product), [plan.list!.includes(product) ? "yes" : "no"]);
    }
    return plan;
  }

  override async browse(agent: Agent, page: Page): Promise<Move> {
    const move = await super.browse(agent, page);
    if (agent.errand?.wanted) return move;
    const local = (twin: Agent): Reading => readMove(this.#local.browse(twin, page) as Move);
    this.#note(agent, move, questions.browsing(agent, page), readMove(move), local);
    if (move.action === "search") this.#noteSearch(agent, move, move.query);
    return move;
  }

  override async consider(agent: Agent, product: number): Promise<Verdict> {
    const verdict = await super.consider(agent, product);
    if (agent.errand?.wanted) return verdict;
    // The local mind's whim for a product lasts from the page to the verdict, so only twins who would look count.
    const local = (twin: Agent): Reading | undefined =>
      (this.#local.browse(twin, { products: [product], shown: [product], last: true }) as Move).action === "view"
        ? readVerdict(this.#local.consider(twin, product) as Verdict)
        : undefined;
    this.#note(agent, verdict, questions.considering(agent, product), readVerdict(verdict), local);
    if (verdict.buy) this.#note(agent, verdict, questions.continuing(agent), [verdict.more ? "yes" : "no"]);
    return verdict;
  }

  override async judge(agent: Agent, bought: number): Promise<Opinion> {
    const opinion = await super.judge(agent, bought);
    const local = (twin: Agent): Reading => readStars(this.#local.judge(twin, bought) as Opinion);
    this.#note(agent, opinion, questions.rating(agent, bought), readStars(opinion), local);
    this.#note(agent, opinion, questions.publishing(agent, opinion.stars), [opinion.review ? "yes" : "no"]);
    return opinion;
  }

  override async speak(agent: Agent, occasion: Occasion): Promise<Speech> {
    const speech = await super.speak(agent, occasion);
    if (occasion.kind !== "stream") {
      const isOwn = agent.state.history.includes(speech.product) || !questions.latestHeard(agent);
      const topic = speech.product === NONE ? "none" : isOwn ? "own" : "heard";
      this.#note(agent, speech, questions.broaching(agent, occasion.kind === "post"), [topic]);
    }
    return this.#noteOpinion(agent, speech, occasion.kind);
  }

  override async reply(agent: Agent, chat: Message): Promise<Speech> {
    return this.#noteOpinion(agent, await super.reply(agent, chat), "reply");
  }

  override async watch(agent: Agent, stream: Message, offered: number[]): Promise<Viewing> {
    const viewing = await super.watch(agent, stream, offered);
    const local = (twin: Agent): Reading => readViewing(this.#local.watch(twin, stream, offered) as Viewing);
    this.#note(agent, viewing, questions.watching(agent, stream, offered), readViewing(viewing), local);
    return viewing;
  }

  override async yesOrNo(agent: Agent, question: Question): Promise<YesOrNo> {
    const answer = await super.yesOrNo(agent, question);
    if (answer.mind !== "llm") return answer;
    this.lessons.push({
      question: nameInFit(question),
      agent: agent.id,
      rows: yesOrNoRows(question),
      chosen: Number(answer.yes),
      localChances: [1 - question.chance, question.chance],
    });
    return answer;
  }

  #noteOpinion(agent: Agent, speech: Speech, occasion: string): Speech {
    const { product, stance } = speech;
    if (product !== NONE) this.#note(agent, speech, questions.opining(agent, product, occasion), [String(stance + 3)]);
    return speech;
  }

  /** A search is taken to be for whatever its first page shows: a tip, one of its own products, or neither. */
  #noteSearch(agent: Agent, decision: Decision, query: Query): void {
    if (!("vector" in query)) return;
    const found = nearest(this.#world.meaning, query.vector, agent.stage.scenario.shop.pageSize);
    const aim = agent.recall().some((memory) => isTip(memory) && found.includes(memory.product))
      ? "heard"
      : found.some((product) => agent.state.history.includes(product))
      ? "own"
      : "other";
    const lesson = this.#note(agent, decision, questions.searching(agent), [aim]);
    if (lesson && aim === "other") lesson.search = { text: query.text, found };
  }

  /** A fallback is no answer of the model's, and teaches nothing. */
  #note(
    agent: Agent,
    { mind }: Decision,
    situation: questions.Situation,
    answer: Reading,
    local?: (twin: Agent) => Reading | undefined,
  ): Lesson | undefined {
    if (mind !== "llm") return;
    const { question, options } = situation;
    const placeOf = ([action, product]: Reading): number =>
      options.findIndex((option) => option.action === action && (product ?? option.product) === option.product);
    const rows = rowsOf(agent, situation, this.#features);
    const lesson: Lesson = { question, agent: agent.id, rows, chosen: placeOf(answer) };
    if (local) {
      const drawn = Array.from({ length: LOCAL_DRAWS }, (_, draw) => local(new Twin(agent, draw)))
        .flatMap((reading) => reading ? [placeOf(reading)] : []);
      // Where no twin would even look, it passes.
      if (drawn.length === 0) drawn.push(0);
      lesson.localChances = options.map((_, place) => drawn.filter((each) => each === place).length / drawn.length);
    }
    this.lessons.push(lesson);
    return lesson;
  }
}
