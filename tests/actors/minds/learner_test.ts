import assert from "node:assert/strict";
import * as fc from "fast-check";
import { Learner } from "../../../actors/minds/hybrid/learner.ts";
import { PRIORS } from "../../../actors/demand/taste/scorer.ts";
import { pack } from "../../../workers/store/files.ts";
import { panelSize } from "../../../world/settings/panel.ts";
import { parseScenario } from "../../../world/settings/scenario.ts";

const scenario = parseScenario({ agents: 10_000 });
const weights = Object.fromEntries(Object.keys(PRIORS).map((name) => [name, 0]));
const newLearner = () => new Learner({ demand: { taste: { weights } } }, scenario);

/** The `query` question has a constant for each option but the first, and nothing else. */
function lesson(agent, chosen) {
  const search = { text: "gift", found: [agent] };
  const rows = Float32Array.of(0, 0, 1, 0, 0, 1);
  return { question: "query", agent, rows, chosen, localChances: [1, 0, 0], search };
}

const lessons = (count, chosen) => Array.from({ length: count }, (_, agent) => lesson(agent, chosen));

Deno.test("answers are scored before they are learnt from", () => {
  const learner = newLearner();
  learner.learn(lessons(20, 1));
  assert.deepEqual(learner.report().predictions, []);
  learner.learn(lessons(500, 2));
  learner.learn(lessons(500, 2));
  const [{ answers, fitted, local }] = learner.report().predictions;
  assert.deepEqual([answers, fitted.hitRate, local], [1000, 0.5, { hitRate: 0, brier: 2 }]);
});

Deno.test("what is learnt stops growing, and follows a change of mind", () => {
  const learner = newLearner();
  const sizes = [1, 1, 2, 2].map((chosen) => {
    for (let round = 0; round < 10; round++) learner.learn(lessons(200, chosen));
    return pack(learner.state).length;
  });
  assert.ok(sizes[3] < 1.01 * sizes[1]);
  const [heard, other] = learner.state.weights.query;
  assert.ok(other > heard + 5);
});

Deno.test("the order in which agents answer changes nothing", async () => {
  const all = Array.from({ length: 30 }, (_, agent) => lesson(agent, agent * agent % 3));
  const expected = newLearner().learn(all);
  const shuffles = fc.shuffledSubarray(all, { minLength: all.length });
  await fc.assert(fc.property(shuffles, (shuffled) => assert.deepEqual(newLearner().learn(shuffled), expected)), {
    seed: 1,
  });
});

Deno.test("the default panel plays under a thirtieth of 10,000 agents' turns, and never outgrows a society", () => {
  const turns = Array.from({ length: 10 }, (_, round) => panelSize(scenario, round + 1)).reduce((a, b) => a + b);
  assert.ok(turns < 100_000 / 30);
  assert.equal(panelSize(parseScenario({ agents: 3, mind: { panel: { size: 50 } } }), 1), 3);
  assert.throws(() => parseScenario({ mind: { panel: { size: 0 } } }), /mind\.panel\.size/);
});
