import { NONE } from "../world/catalogue.ts";
import { InputError } from "../world/errors.ts";
import { scramble } from "../world/random.ts";
import type { Agent } from "./agent.ts";
import type { Behaviour } from "./behaviour.ts";
import type { Question, YesOrNo } from "./mind.ts";

/** Puts a question to the agent's mind, whichever that is. */
export function* ask(agent: Agent, question: Question): Behaviour<YesOrNo> {
  const { name, chance } = question;
  if (!(chance >= 0 && chance <= 1)) {
    throw new InputError(`Cannot ask "${name}" with the chance ${chance}: expected a number from 0 to 1.`);
  }
  if (!agent.mind.yesOrNo) return byChance(agent, question, "local");
  const answer: YesOrNo = yield agent.mind.yesOrNo(agent, question);
  if (typeof answer?.yes === "boolean" && typeof answer.mind === "string" && typeof answer.reason === "string") {
    return answer;
  }
  throw new InputError(
    `The mind answered "${name}" with ${JSON.stringify(answer)}: expected \`yes\` as true or false, ` +
      "and a `mind` and a `reason` as text.",
  );
}

/**
 * Draws the answer. Each question has a random stream of its own, so asking it shifts no other draw, and an agent that
 * says yes at one chance says yes at any higher one.
 */
export function byChance(agent: Agent, { name, product = NONE, chance }: Question, mind: string): YesOrNo {
  let purpose = 0;
  for (let at = 0; at < name.length; at++) purpose = scramble(purpose + name.charCodeAt(at) | 0);
  return { mind, reason: "It was drawn by chance.", yes: agent.random(purpose).at(product) < chance };
}
