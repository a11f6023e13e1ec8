import assert from "node:assert/strict";
import { junkIn } from "../../../actors/minds/llm/junk.ts";
import { simulate } from "../../../control/api/simulate.ts";
import { describeRun } from "../../../control/cli/describe_run.ts";
import { modelSandbox } from "../../support/model_runs.ts";

const TEXT = { type: "text", maxLength: 100 };
const user = ['You bought and tried "Extra Large Blue Enamel Mug"\nRate it, and say if you publish a review.'];
const countsOf = (answer) =>
  junkIn({ system: "", user, fields: Object.fromEntries(Object.keys(answer).map((name) => [name, TEXT])) }, answer);

Deno.test("a text is an echo if it only repeats the prompt or the form of the answer", () => {
  for (const review of ["max 20 words", "Review", "rate it and say if you", "Extra Large Blue Enamel Mug."]) {
    assert.equal(countsOf({ review }).echoes, 1, review);
  }
  for (const review of ["", "Blue enamel", "My Extra Large Blue Enamel Mug chipped", "とても良い"]) {
    assert.equal(countsOf({ review }).echoes, undefined, review);
  }
  assert.equal(countsOf({ query: "Extra Large Blue Enamel Mug" }).echoes, undefined);
});

Deno.test("words contradict their stars only where they are plain", () => {
  const cases = [
    ["I love it, a great mug!", 1, 1],
    ["Awful, a waste of money", 5, 1],
    ["I love it, a great mug!", 5],
    ["I love it, a great mug!", 0],
    ["Not good at all", 1],
    ["I wouldn't recommend it", 1],
    ["Great colour but it leaks", 2],
    ["No regret here", 5],
  ];
  for (const [review, stars, count] of cases) assert.equal(countsOf({ review, stars }).contradictions, count, review);
});

Deno.test("a run says how much of a poor model's answers is junk, and keeps no echo as tastes", async () => {
  await using box = await modelSandbox({
    decide(prompt, usual) {
      if (usual.tastes) return { tastes: "max 25 words" };
      if (usual.goal) return { goal: "shop" };
      if (usual.review) return { review: "I love it", stars: 1 };
      return { action: prompt.includes("The shop shows") ? "A" : "buy" };
    },
    sentences: undefined,
  });
  const run = await simulate(box.scenario({ "social.enabled": false }), { pool: box.pool, out: box.path() });
  const { junk } = run.model;
  const { preferences, review } = run.modelByPurpose;
  assert.deepEqual(
    [junk.answers, junk.echoes, junk.contradictions, junk.junk, junk.firstPicks],
    [run.model.questions, preferences.calls, review.calls, preferences.calls + review.calls, junk.picks],
  );
  assert.deepEqual(box.prompts(/Tastes:/), []);
  assert.match(
    describeRun(run),
    /Junk: \d.*\(\d+ echo the prompt, \d+ contradict.*\nFirst letter: 100.*\n.*use a larger one/,
  );

  box.server.options.answer = undefined;
  const fair = await simulate(box.scenario({ agents: 30 }), { pool: box.pool, out: box.path() });
  assert.doesNotMatch(describeRun(fair), /use a larger one/);
});
