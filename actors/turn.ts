import type { Agent } from "./agent.ts";
import { type Behaviour, notOffered } from "./behaviour.ts";
import type { Message } from "./messages.ts";
import type { Goal, Plan } from "./mind.ts";
import { reflect } from "./remembering.ts";
import { receiveGoods } from "./ordering.ts";
import { goShopping } from "./shopping.ts";
import { answerChat, chat, hear, keepBooking, post, stream, watchStream } from "./socialising.ts";

/** An agent's turn: get paid, plan, act, and reflect if enough has happened. */
export function* takeTurn(agent: Agent): Behaviour {
  refillWallet(agent);
  const bookings = agent.shop.view.bookings.get(agent.id);
  if (bookings) { for (const booking of bookings) yield* keepBooking(agent, booking); }
  // Seeded word of mouth comes on top of the turn, so that it takes no purchase away.
  if (!bookings?.some(({ kind }) => kind === "stream")) {
    const goals = goalsOf(agent);
    let plan = agent.mind.plan(agent, goals);
    if (plan instanceof Promise) plan = (yield plan) as Plan;
    if (!goals.includes(plan.goal)) throw notOffered("the goal", plan.goal, goals);
    agent.record("plan", plan).text(plan.goal);
    if (plan.goal === "shop") yield* goShopping(agent, plan);
    else if (plan.goal === "chat") yield* chat(agent);
    else if (plan.goal === "post") yield* post(agent);
    else if (plan.goal === "stream") yield* stream(agent);
  }
  if (agent.memory.takeUpReflection()) yield* reflect(agent);
}

/** Reads the mailbox, which is in the order of the senders' ids. */
export function* readMail(agent: Agent, mail: Message[]): Behaviour {
  for (let index = 0; index < mail.length; index++) {
    const message = mail[index];
    if (message.kind === "chat") yield* answerChat(agent, message);
    else if (message.kind === "stream") yield* watchStream(agent, message);
    else if (message.kind === "receipt") yield* receiveGoods(agent, message);
    else {
      const hearing = hear(agent, message);
      if (hearing) yield hearing;
    }
  }
}

function goalsOf(agent: Agent): Goal[] {
  const { enabled, streams } = agent.stage.scenario.social;
  const goals: Goal[] = enabled && agent.hasFriends ? ["shop", "chat", "post", "rest"] : ["shop", "rest"];
  if (enabled && streams && agent.isSuperstar) goals.push("stream");
  return goals;
}

function refillWallet({ state, stage }: Agent): void {
  const refillCents = Math.round(state.budgetCents * stage.scenario.population.refill);
  const incomeCents = Math.min(refillCents, state.budgetCents - state.walletCents);
  state.walletCents += incomeCents;
  stage.recordIncome(incomeCents);
}
