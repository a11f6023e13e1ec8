import assert from "node:assert/strict";
import * as fc from "fast-check";
import { interview } from "../../../analysis/interview.ts";
import { query } from "../../../control/api/simulate.ts";
import { cohortAt } from "../../../world/settings/cohorts.ts";
import { textOf } from "../../support/model_server.ts";
import { column, modelSandbox } from "../../support/model_runs.ts";

const COHORTS = [
  { name: "crowd", share: 0.5, kind: "local" },
  { name: "rival", share: 0.25, model: { name: "other" } },
];
const MINDS = `SELECT cohort, mind, count(DISTINCT agent_id) AS agents
  FROM events JOIN agents USING (agent_id) GROUP BY ALL ORDER BY cohort`;

Deno.test("shares of a society have their own minds and models", async () => {
  await using box = await modelSandbox({ models: ["usual", "other"] });
  const run = await box.run({ agents: 40, rounds: 1, "model.name": "usual", "mind.cohorts": COHORTS });
  const rows = await query(run.folder, MINDS);
  assert.deepEqual(rows.map(({ cohort, mind }) => [cohort, mind]), [["crowd", "local"], ["rival", "llm"], [
    null,
    "llm",
  ]]);
  rows.forEach(({ agents }, at) => assert.ok(Math.abs(agents - [20, 10, 10][at]) <= 1));
  assert.equal(run.mind, "mixed");

  const namesIn = (cohort) => column(run, `SELECT DISTINCT name FROM agents WHERE cohort ${cohort} ORDER BY 1`);
  const askedOf = (model) => {
    const own = box.server.requests.filter(({ body }) => body.model === model);
    return [...new Set(own.map(({ body }) => /^You are (\w+ \w\.)/m.exec(textOf(body))[1]))].sort();
  };
  assert.deepEqual([askedOf("other"), askedOf("usual")], [await namesIn("= 'rival'"), await namesIn("IS NULL")]);

  const [crowd, rival] = await column(run, "SELECT min(agent_id) FROM agents GROUP BY cohort ORDER BY cohort");
  assert.equal((await interview(run.folder, crowd, "Who are you?")).mind, "local");
  assert.equal((await interview(run.folder, rival, "Who are you?")).mind, "llm");
  assert.equal(box.server.requests.at(-1).body.model, "other");
});

Deno.test("a personas file puts its rows in cohorts, and its column means nothing without them", async () => {
  await using box = await modelSandbox();
  const personas = box.write("personas.csv", "name,cohort\nAnn,crowd\nBo,\nCy,CROWD");
  const run = await box.run({ personas, agents: 3, "mind.cohorts": [{ name: "crowd", kind: "local" }] });
  assert.deepEqual(await query(run.folder, MINDS), [
    { cohort: "crowd", mind: "local", agents: 2 },
    { cohort: null, mind: "llm", agents: 1 },
  ]);
  assert.deepEqual(await query(await box.run({ personas, agents: 3 }).then(({ folder }) => folder), MINDS), [
    { cohort: null, mind: "llm", agents: 3 },
  ]);
});

Deno.test("cohorts that cannot work are refused before any call", async () => {
  await using box = await modelSandbox();
  const refused = [
    [{ "mind.kind": "local", "mind.cohorts": COHORTS }, /mind\.cohorts.*mind\.kind to be llm/],
    [{ "mind.kind": "hybrid", "mind.cohorts": [COHORTS[0]] }, /mind\.cohorts.*mind\.kind to be llm/],
    [{ "mind.cohorts": [...COHORTS, { name: "third", share: 0.3 }] }, /at most 1/],
    [{ "mind.cohorts": [COHORTS[1], { ...COHORTS[1], name: "Rival" }] }, /each name once/],
    [{ "mind.cohorts": [{ ...COHORTS[1], kind: "local" }] }, /asks no model/],
    [{ "mind.cohorts": [{ name: "few" }] }, /Nobody is in the cohort "few"/],
    [
      { "mind.cohorts": COHORTS, personas: box.write("p.csv", "cohort\ncrowd\ncrwod") },
      /Persona 2 .*"crwod".*crowd, rival/,
    ],
    [
      { "mind.cohorts": COHORTS, "budget.usd": 1, "model.prices": { input: 1, output: 1 } },
      /cohort "rival".*prices/,
    ],
  ];
  for (const [settings, message] of refused) await assert.rejects(box.run(settings), message);
  assert.equal(box.server.stats.requests, 0);
});

Deno.test("any society holds a cohort's share of agents, to within a few", () => {
  const fraction = fc.double({ min: 0, max: 1, maxExcluded: true, noNaN: true });
  fc.assert(
    fc.property(fraction, fraction, fc.integer({ min: 1, max: 2000 }), (share, lot, agents) => {
      const members = Array.from({ length: agents }, (_, agent) => cohortAt([{ share }], agent, lot)).filter(Boolean);
      assert.ok(Math.abs(members.length - share * agents) < 5);
    }),
    { seed: 1 },
  );
});
