import type { Words } from "../../messages.ts";

// The local mind's words are templates. They never name the product, which goes along with them like a shared link.

function byStance(...texts: string[][]): Words[][] {
  return texts.map((choices) => choices.map((text) => ({ text })));
}

/** Each list runs from the worst opinion to the best. */
export const PHRASES = {
  own: byStance(
    ["I bought this and I wish I had not.", "Do not waste your money on this one."],
    ["I have this, and it let me down a little.", "Not as good as I had hoped."],
    ["I have this. It does the job.", "Neither great nor bad, this one."],
    ["I have been using this and I like it.", "This one is worth a look."],
    ["I love this. You should get one.", "Best thing I have bought in a while."],
  ),
  heard: byStance(
    ["I keep hearing that this is awful."],
    ["People say that this is not much good."],
    ["Has anyone tried this?"],
    ["I hear good things about this.", "Someone recommended this to me."],
    ["Everyone is raving about this."],
  ),
  review: byStance(
    ["Very poor. I would not buy it again.", "A waste of money."],
    ["Disappointing for the price.", "It fell short of the description."],
    ["It does what it says, no more.", "Average in every way."],
    ["Good value, and it works well.", "Pleased with it on the whole."],
    ["Excellent. I would buy it again.", "Just what I wanted."],
  ),
};

const [replies, pitches, comments] = byStance(
  ["Thanks for telling me.", "Good to know.", "I will keep that in mind."],
  ["Here are my picks of the day. I am really taken with them.", "You asked what I would buy right now: these."],
  ["Love this stream!", "How long does it last?", "Can you show it up close?"],
);

export const REPLIES = replies;
export const PITCHES = pitches;
export const COMMENTS = comments;
export const SMALL_TALK: Words = { text: "How have you been?" };
