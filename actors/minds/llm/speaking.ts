import { isHearsay } from "../../../memory/agent_memory.ts";
import { NONE } from "../../../world/catalogue.ts";
import type { PromptName } from "../../../world/settings/mind.ts";
import type { Message } from "../../messages.ts";
import type { Occasion, Speech } from "../../mind.ts";
import type { Field, ModelAnswer } from "../model.ts";
import { describeExperience, describeMessage, describeOffer, describeTitles, nameOf, titleOf } from "./descriptions.ts";
import { choice, type Dialogue, MEMORIES_AT_HAND, MESSAGE, RELATED, STARS } from "./dialogue.ts";
import type { Slots } from "./wording.ts";

// What an agent says to others. It is asked for stars only of what it has tried. Each function gives null where the
// model's answer stayed invalid.

type Topic = Pick<Speech, "product" | "stance">;

const SMALL_TALK: Topic = { product: NONE, stance: 0 };

/** A chat or a post, about a product that is on its mind or about none. */
export async function tell(dialogue: Dialogue, occasion: Occasion & { kind: "chat" | "post" }): Promise<Speech | null> {
  const { agent, agent: { state: { latest, history, owned }, memory } } = dialogue;
  const memories = dialogue.recall([latest], MEMORIES_AT_HAND);
  const self = await dialogue.focus(() => `You want to ${occasion.kind}.${dialogue.describe(memories)}`);
  const topics = new Set([...memories.map(({ product }) => product), ...history.subarray(-2)]);
  topics.delete(NONE);
  const menu = dialogue.menu([...topics], (product) => {
    const trial = owned.includes(product) ? `turned out ${describeExperience(agent, product)}` : "not tried";
    return `${titleOf(agent, product)} (${trial})`;
  });
  const friend = occasion.kind === "chat" ? nameOf(agent, occasion.to).replace(/\.$/, "") : "";
  const slots = { self, memories: dialogue.describe(memories), products: menu.parts, friend };
  const fields = { product: choice([...menu.labels, "none"]), stars: { ...STARS, minimum: 0 } };
  return say(dialogue, occasion.kind, slots, fields, ({ product: label, stars }) => {
    const product = menu.itemAt(label as string);
    if (product === undefined) return SMALL_TALK;
    // Stars are its own only for what it has tried. Otherwise it passes on what it has heard.
    const isOwn = stars && owned.includes(product);
    return { product, stance: isOwn ? Number(stars) - 3 : memory.latestAbout(product, isHearsay)?.stance ?? 0 };
  });
}

export async function replyTo(dialogue: Dialogue, chat: Message): Promise<Speech | null> {
  const { agent } = dialogue;
  const { product } = chat;
  const message = describeMessage(agent, chat);
  // The chat itself has just been remembered, and is shown in full.
  const known = dialogue.recall(product === NONE ? [] : [product], Infinity, RELATED)
    .filter(({ source, round }) => source !== chat.from || round !== agent.round).slice(0, MEMORIES_AT_HAND);
  const slots = { self: await dialogue.focus(() => message), memories: dialogue.describe(known), message };
  if (!agent.state.owned.includes(product)) return say(dialogue, "reply", slots, {}, () => SMALL_TALK);
  const tried = { ...slots, experience: describeExperience(agent, product) };
  return say(dialogue, "reply", tried, { stars: STARS }, ({ stars }) => ({ product, stance: Number(stars) - 3 }));
}

export async function pitch(
  dialogue: Dialogue,
  { products, discount }: Occasion & { kind: "stream" },
): Promise<Speech | null> {
  const { agent } = dialogue;
  const self = await dialogue.focus(() => `You are live with ${describeTitles(agent, products)}`);
  const menu = dialogue.menu(products, (each) => dialogue.pictured(each, describeOffer(agent, each, discount)));
  const slots = { self, products: menu.parts, discount: discount ? `${Math.round(100 * discount)}%` : "" };
  return say(dialogue, "stream", slots, { enthusiasm: STARS }, ({ enthusiasm }) => (
    { product: products[0], stance: Number(enthusiasm) - 3 }
  ));
}

/** Its words are its reason, as a review's are. */
async function say(
  dialogue: Dialogue,
  purpose: PromptName,
  slots: Slots,
  fields: Record<string, Field>,
  topicOf: (answer: ModelAnswer) => Topic,
): Promise<Speech | null> {
  const { answer, impression } = await dialogue.askWithGist(purpose, slots, {
    ...fields,
    message: MESSAGE,
  });
  return answer &&
    { mind: "llm", reason: answer.message, ...topicOf(answer), words: { text: answer.message, impression } };
}
