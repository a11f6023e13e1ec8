import assert from "node:assert/strict";
import { InputError } from "../../../world/errors.ts";
import { command, sandbox } from "../../support/runs.ts";

const IMPORT = 'import { LocalMind } from "lmagent";';
const answering = (method) =>
  `${IMPORT} export default (context) => new (class extends LocalMind { ${method} })(context);`;

Deno.test("a slip in a user's own mind is named in one line", async () => {
  using box = sandbox();
  const slips = [
    ["export default () => ({});", /it has no plan\(\); extend LocalMind/],
    ["export default () => {};", /it has no plan\(\)/],
    [`${IMPORT} export default class extends LocalMind {}`, /a function that returns the mind/],
    ["\nconst a = ;", /Expression expected.*\.ts:2:11$/],
    [answering("consider() { return true; }"), /consider\(\) without a `mind` and a `reason`/],
    [answering("async plan() { return { goal: 'rest' }; }"), /plan\(\) without a `mind` and a `reason`/],
  ];
  for (const [at, [code, message]] of slips.entries()) {
    const run = box.run({ agents: 30, rounds: 2, mind: { module: box.write(`mind_${at}.ts`, code) } });
    await assert.rejects(run, (error) => (assert.match(error.message, message), error instanceof InputError));
  }
});

Deno.test("an error that a user's module leaves uncaught ends the run with one line", async () => {
  using box = sandbox();
  const never = "new Promise(() => setTimeout(() => { throw new Error('stray'); }))";
  const strays = [
    ["shop.recommender", "export default () => () => (Promise.reject('stray'), [0, 1, 2]);"],
    ["shop.recommender", "Promise.reject(new Error('stray')); export default () => () => [0, 1, 2];"],
    ["shop.recommender", `export default () => async () => ${never};`],
    ["mind.module", answering("plan(...all) { Promise.reject(new Error('stray')); return super.plan(...all); }")],
    ["mind.module", answering(`plan() { return ${never}; }`)],
  ];
  for (const [at, [setting, source]] of strays.entries()) {
    const flags = ["--agents", 60, "--rounds", 3, "--out", box.path()];
    const { code, stderr } = await command([
      "simulate",
      ...flags,
      "--set",
      `${setting}=${box.write(`${at}.ts`, source)}`,
    ]);
    assert.equal(code, 2, stderr);
    assert.match(stderr, /The (recommender|mind) ".*" failed: stray/);
    assert.doesNotMatch(stderr, /^\s+at |Uncaught/m);
  }
});
