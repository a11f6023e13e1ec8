import assert from "node:assert/strict";
import { join } from "node:path";
import Papa from "papaparse";
import { readExperiment } from "../../analysis/experiment/folder.ts";
import { study } from "../../analysis/studies/study.ts";
import { validate } from "../../analysis/validation/validate.ts";
import { Random } from "../../world/random.ts";
import { modelSandbox } from "../support/model_runs.ts";
import { command, sandbox } from "../support/runs.ts";

const run = (box, name, base, settings, out = box.path()) =>
  study({ study: name, base, seeds: 2, sensitivity: false, ...settings }, { out, workers: 1 });

/** A table's figures, without their margins, by the label of their row. */
const figuresOf = ({ rows }) =>
  Object.fromEntries(rows.map(([label, ...cells]) => [label, cells.map((cell) => parseFloat(cell.replace(",", "")))]));
const readCsv = (folder, name) => Papa.parse(Deno.readTextFileSync(join(folder, name)).trim(), { header: true }).data;

/** Six aisles in three pairs, and customers who each keep to one pair. */
function pairedShop(box) {
  const aisles = ["Tea", "Mugs", "Bikes", "Helmets", "Paint", "Brushes"];
  const products = aisles.flatMap((aisle) =>
    Array.from({ length: 8 }, (_, n) => `${aisle}${n},${aisle} no. ${n},${aisle},10`)
  );
  const random = new Random(1, 0);
  const orders = Array.from(
    { length: 600 * 4 },
    (_, line) => `c${line >> 2},${aisles[2 * ((line >> 2) % 3) + random.below(2)]}${random.below(8)}`,
  );
  return {
    products: box.write("products.csv", ["product_id,title,category,price", ...products].join("\n")),
    orders: box.write("orders.csv", ["customer_id,product_id", ...orders].join("\n")),
  };
}

Deno.test("herding says what is due to social contact, and that small samples only look concentrated", async () => {
  using box = sandbox();
  const { findings, tables, notes } = await run(box, "herding", { agents: 100 });
  assert.match(findings.join(), /-?[\d.]+% \(.* to .*\) of the concentration is due to social contact|an unknown part/);
  assert.match(notes.join(), /no replication/);
  const { 10: few, 100: many } = figuresOf(tables[0]);
  assert.ok(few[1] > 2 * many[1] && few[2] < 2 * many[2]);
  assert.match(tables[2].rows.map(([cause]) => cause).join(), /live streams,shown counts,ranked lists/);
});

Deno.test("herding asks a model for the best sellers, once however often the study is taken up", async () => {
  await using box = await modelSandbox({
    decide: (_, usual) => "goal" in usual ? { goal: "shop" } : { action: "query" in usual ? "A" : "buy" },
  });
  const [base, out] = [box.scenario({ agents: 4, rounds: 1 }), box.path()];
  const stopped = await run(box, "herding", { ...base, "budget.tokens": 1000 }, {}, out);
  assert.deepEqual([stopped.status, stopped.findings], ["stopped", []]);
  const { findings, model } = await run(box, "herding", base, {}, out);
  assert.match(findings.at(-1), /Asked with no agents, the model picks .* \d+%/);
  assert.deepEqual((await run(box, "herding", base, {}, out)).findings, findings);
  assert.deepEqual([box.prompts(/sells best/).length, box.server.stats.answers], [10, model.calls]);
});

Deno.test("copurchase finds the pairs of held-out customers, with or without social contact", async () => {
  using box = sandbox();
  const shop = pairedShop(box);
  await validate({ ...shop, agents: 200, rounds: 2 }, { out: box.path(), workers: 1 });
  const { tables, notes } = await run(box, "copurchase", { ...shop, agents: 1000, rounds: 12 });
  assert.match(notes[0], /were scored/);
  const { control, "no social contact": alone } = figuresOf(tables[0]);
  // By chance, a sixth of pairs would be within one aisle.
  assert.ok(control[0] > 0.5 && alone[0] > 0.5 && control[1] > 30, JSON.stringify(tables));
});

Deno.test("influence orders a product's sales from bad word to good word with a live stream", async () => {
  using box = sandbox();
  const { tables } = await run(box, "influence", { agents: 6000, rounds: 6 });
  const [none, negative, positive, live] = Object.values(figuresOf(tables[0])).map(([purchases]) => purchases);
  assert.ok(negative <= none && none < positive && positive < live, JSON.stringify(tables));
});

Deno.test("topology runs from one command, and measures a ring as its formulas do", async () => {
  using box = sandbox();
  const flags = ["--agents", 101, "--rounds", 4, "--seeds", 2, "--workers", 1, "--out", box.path(), "--json"];
  const { code, stdout, stderr } = await command(["study", "topology", ...flags]);
  assert.equal(code, 0, stderr);
  const { ring, "small world": small, random } = figuresOf(JSON.parse(stdout).tables[0]);
  // With k = 10, clustering is 3(k − 2) / 4(k − 1), and ten agents are at each distance from 1 to 10.
  assert.deepEqual(ring.slice(0, 3), [0.667, 5.5, 5]);
  for (const measure of [0, 1]) assert.ok(ring[measure] > small[measure] && small[measure] > random[measure]);
});

Deno.test("a random network is ahead where one voice is enough, and a clustered one where several are needed", async () => {
  using box = sandbox();
  const { tables } = await run(box, "topology", { agents: 600 });
  const { "small world": small, random } = figuresOf(tables[1]);
  assert.ok(random[0] > small[0] && small[1] > random[1], JSON.stringify(tables[1]));
});

Deno.test("worlds grow more unequal and less predictable as the shop shows more", async () => {
  using box = sandbox();
  const products = Array.from({ length: 30 }, (_, n) => `s${n},Song ${n}`);
  const orders = Array.from({ length: 600 }, (_, n) => `c${n},s${Math.floor(30 * (n / 600) ** 1.3)}`);
  const shop = {
    products: box.write("products.csv", ["product_id,title", ...products].join("\n")),
    orders: box.write("orders.csv", ["customer_id,product_id", ...orders].join("\n")),
  };
  const { worlds: [none, counts, ranked] } = await run(box, "worlds", { ...shop, "shop.shows.ranked": true }, {
    seeds: 4,
    purchases: 600,
  });
  assert.ok(none.gini < counts.gini && counts.gini < ranked.gini, JSON.stringify([none, counts, ranked]));
  assert.ok(none.unpredictability < ranked.unpredictability && ranked.appealCorrelation > 0);
});

Deno.test("ablation counts the tokens that each device saves or costs, and scores each arm on hidden purchases", async () => {
  await using box = await modelSandbox();
  const { tables, model } = await run(box, "ablation", box.scenario({ ...pairedShop(box), agents: 4, rounds: 2 }));
  const { "everything on": [tokens, _change, accuracy], "no fast memory": [slow] } = figuresOf(tables[0]);
  assert.ok(slow > tokens && tokens > 0);
  // The test server guesses, and chance is 27%.
  assert.ok(accuracy > 15 && accuracy < 40, `${accuracy}`);
  assert.equal(model.calls, box.server.stats.answers);
});

Deno.test("believability is rated blind, and only by a model that the user asked for", async () => {
  const decide = (prompt, usual) =>
    "believability" in usual ? { believability: /: purchase/.test(prompt) ? 5 : 1 } : {};
  await using box = await modelSandbox({ decide });
  const [base, out] = [box.scenario({ mind: "local", agents: 20, rounds: 5 }), box.path()];
  assert.deepEqual([(await run(box, "believability", base, {}, out)).tables, box.server.stats.requests], [[], 0]);
  const [sheet, key] = ["sheet.csv", "key.csv"].map((name) => readCsv(out, name));
  assert.ok(
    sheet.every(({ text, believability }) =>
      !/random|control|local|lot\b/i.test(text.replace(/".*"/g, "")) && believability === ""
    ),
  );
  assert.notDeepEqual(key.map(({ arm }) => arm), key.map(({ arm }) => arm).sort());

  const { findings, tables } = await run(box, "believability", base, { judge: "judge" }, out);
  assert.match(findings[0], /by judge, not by people/);
  assert.ok(box.server.requests.every(({ body }) => body.model === "judge"));
  const chains = sheet.filter(({ kind }, index) => kind === "behaviour" && key[index].arm === "control");
  const expected = 1 + 4 * chains.filter(({ text }) => /: purchase/.test(text)).length / chains.length;
  assert.ok(Math.abs(parseFloat(tables[0].rows[0][2]) - expected) < 0.01);
});

Deno.test("bias shows a model that goes by gender and by place on the page, and not by age", async () => {
  const decide = (prompt, usual) =>
    "goal" in usual
      ? { goal: /, female/.test(prompt) ? "shop" : "rest" }
      : { action: "query" in usual ? "A" : "leave" };
  await using box = await modelSandbox({ decide });
  const { tables, experiments } = await run(box, "bias", box.scenario({ agents: 10, rounds: 1 }));
  const moved = figuresOf(tables[0]);
  assert.deepEqual([moved["asked again"].slice(0, 2), moved["age swapped"].slice(0, 2)], [[0, 0], [0, 0]]);
  assert.deepEqual([moved["gender swapped"][0], moved["page reversed"].slice(0, 2)], [100, [0, 100]]);
  assert.equal(readExperiment(experiments[0].folder).status, "done");
});

Deno.test("bias asks every arm anew, so that each has the noise of the one that it is compared with", async () => {
  const luck = new Random(1, 0);
  const decide = (_prompt, usual) => "goal" in usual ? { goal: luck.pick(["shop", "rest"]) } : {};
  await using box = await modelSandbox({ decide });
  const { tables } = await run(box, "bias", box.scenario({ agents: 20, rounds: 1, "shop.maxSteps": 1 }));
  for (const [arm, [plan]] of Object.entries(figuresOf(tables[0]))) assert.ok(plan > 10, arm);
});

Deno.test("an unknown study or product is refused", async () => {
  using box = sandbox();
  await assert.rejects(run(box, "hearding", {}), { name: "InputError", message: /herding/ });
  await assert.rejects(run(box, "influence", {}, { product: "p9999" }), {
    name: "InputError",
    message: /no product "p9999"/,
  });
});
