import type { Agent } from "../../actors/agent.ts";
import type { Message, Words } from "../../actors/messages.ts";
import type { Goal, MindFactory, Move, Opinion, Page, Plan, Speech, Verdict, Viewing } from "../../actors/mind.ts";
import { LocalMind } from "../../actors/minds/local/local_mind.ts";
import { PHRASES } from "../../actors/minds/local/phrases.ts";
import { NONE } from "../../world/catalogue.ts";
import { Purpose, type Random } from "../../world/random.ts";

const BY_LOT = { mind: "random", reason: "By lot." };
const SAYINGS = [...PHRASES.own, ...PHRASES.heard].flat();

/** The floor of the believability study: it does and says anything that the turn allows, whoever it is. */
class RandomMind extends LocalMind {
  protected override name = BY_LOT.mind;

  override plan(agent: Agent, goals: Goal[]): Plan {
    return { ...BY_LOT, goal: agent.random(Purpose.plan).pick(goals) };
  }

  override browse(agent: Agent, { products }: Page): Move {
    const random = agent.random(Purpose.step).branch(products[0]).branch(products.length);
    const action = random.pick(["view", "next", "leave"] as const);
    return action === "view" ? { ...BY_LOT, action, product: random.pick(products) } : { ...BY_LOT, action };
  }

  override consider(agent: Agent, product: number): Verdict {
    return { ...BY_LOT, buy: agent.random(Purpose.choice).at(product) < 0.5 };
  }

  override judge(agent: Agent, bought: number): Opinion {
    const random = agent.random(Purpose.review).branch(bought);
    const review: Words = random.pick(PHRASES.review.flat());
    return { ...BY_LOT, stars: 1 + random.below(5), review: random.next() < 0.5 ? review : undefined };
  }

  override speak(agent: Agent): Speech {
    return babble(agent, agent.random(Purpose.talk));
  }

  override reply(agent: Agent, { from }: Message): Speech {
    return babble(agent, agent.random(Purpose.talk).branch(from));
  }

  override watch(agent: Agent, { from }: Message, offered: number[]): Viewing {
    const random = agent.random(Purpose.watch).branch(from);
    return { ...BY_LOT, watch: random.next() < 0.5, buy: random.pick([NONE, ...offered]) };
  }
}

function babble({ shop }: Agent, random: Random): Speech {
  return {
    ...BY_LOT,
    product: random.below(shop.products.length),
    stance: random.below(5) - 2,
    words: random.pick(SAYINGS),
  };
}

export default ((context) => new RandomMind(context)) satisfies MindFactory;
