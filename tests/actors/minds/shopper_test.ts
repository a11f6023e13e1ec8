import assert from "node:assert/strict";
import { exportRun } from "../../../analysis/tables/export.ts";
import { query } from "../../../control/api/simulate.ts";
import { column, modelSandbox } from "../../support/model_runs.ts";

const LONG_TITLE = `Loose leaf tea, ${"hand picked and slowly dried, ".repeat(5)}250 g`;
const DESCRIPTION = `${"It keeps for years. ".repeat(20)}The end.`;

/** Five customers buy tea and then a pot, and 35 buy nails and a saw. One more has bought only tea. */
function twoTrades(box) {
  const products = box.write(
    "products.csv",
    `product_id,title,category,price,currency,description
tea,"${LONG_TITLE}",Kitchen and Dining Supplies > Hot Drinks > Loose Leaf Tea,4,EUR,${DESCRIPTION}
pot,Teapot,Kitchen and Dining Supplies > Pots,20,EUR,
nails,Nails,Tools,2,EUR,
saw,Saw,Tools,15,EUR,`,
  );
  const pairs = Array.from({ length: 40 }, (_, at) => at % 8 ? `c${at},nails\nc${at},saw` : `c${at},tea\nc${at},pot`);
  return { products, orders: box.write("orders.csv", `customer_id,product_id\n${pairs.join("\n")}\nlast,tea`) };
}

const shops = (usual) => usual.goal && { goal: "shop" };

Deno.test("every decision is told the shop, the shopper, its tastes, its purchases and the date, in that order", async () => {
  await using box = await modelSandbox({ decide: (_, usual) => usual.tastes && { tastes: "Bold colours" } });
  const run = await box.run({ agents: 30, rounds: 5, "memory.reflectAfter": 20 });
  for (const purpose of ["plan", "browse", "consider", "review", "chat", "post", "reply", "watch"]) {
    assert.ok(run.modelByPurpose[purpose], purpose);
  }
  const whole = box.prompts(
    /^.*\nThe shop sells ".*\nYou are .*\nYou .*\nTastes: "Bold colours"\nYou last bought: .*\nIt is \w+day \d{4}-\d\d-\d\d\./,
  );
  const { preferences, insight, reflect } = run.modelByPurpose;
  assert.equal(whole.length, run.model.calls - preferences.calls - (insight?.calls ?? 0) - reflect.calls);
  assert.ok(box.prompts(/You order here every \d+ weeks or so.*\n.*\nYou last bought: "/).length > 0);
  for (const prompt of box.prompts(/You remember:/)) assert.match(prompt, /You remember:\n- .* \((today|\d \w+ ago)\)/);
});

Deno.test("options are explained in a drawn order, and their schema keeps one", async () => {
  await using box = await modelSandbox();
  await box.run({ "social.enabled": false });
  const plans = box.server.requests.filter(({ body }) => body.response_format.json_schema.schema.properties.goal);
  assert.equal(new Set(plans.map(({ body }) => JSON.stringify(body.response_format))).size, 1);
  const orders = box.prompts(/Your goal/).map((prompt) => prompt.match(/^- (shop|search|rest): \w+/gm).join());
  assert.equal(new Set(orders).size, 6);
});

Deno.test("a real customer gets no gender, age or job by lot, but keeps any that it is given", async () => {
  await using box = await modelSandbox();
  const known = "SELECT count(gender) + count(age) + count(occupation) + sum(len(traits))::INT FROM agents";
  const shop = { ...twoTrades(box), rounds: 1 };
  const run = await box.run(shop);
  assert.deepEqual(await column(run, known), [0]);
  const plans = box.prompts(/^You are \w+ \w\.\nYou order here .*typically at \d+\.00 EUR[^]*Your goal/m);
  assert.equal(plans.length, run.turns);

  await exportRun(run.folder, { personas: box.path("again.csv") });
  assert.deepEqual(await column(await box.run({ ...shop, personas: box.path("again.csv") }), known), [0]);
  const given = await box.run({ ...shop, personas: box.write("personas.csv", "age,gender\n31,female") });
  assert.deepEqual(await column(given, "SELECT DISTINCT concat(age, gender, occupation) FROM agents"), ["31female"]);
  assert.deepEqual(await column(await box.run({ ...shop, "mind.inventDemographics": true }), known), [12 * 5]);
});

Deno.test("a page shows whole texts, the shop's currency, and what goes with the shopper's own purchases", async () => {
  await using box = await modelSandbox({
    decide: (prompt, usual) => shops(usual) ?? { action: /^(\w)\. "Loose/m.exec(prompt)?.[1] ?? "leave" },
  });
  const personas = box.write("personas.csv", "history\ntea");
  const scenario = { ...twoTrades(box), personas, agents: 1, rounds: 1, "shop.shows.counts": true };
  await box.run(scenario);
  const [page] = box.prompts(/The shop shows/);
  assert.ok(page.includes(`"${LONG_TITLE}" in "Kitchen and Dining Supplies > Hot Drinks > Loose Leaf Tea" 4.00 EUR`));
  assert.match(page, /"Teapot" .* 20\.00 EUR 5 sold; bought with your "Loose leaf tea.*" 5 times/);
  assert.match(page, /"Saw" in "Tools" 15\.00 EUR 35 sold; [\d.]+x as popular with customers like you\n/);
  assert.ok(box.prompts(/You are looking at/)[0].includes(DESCRIPTION));
  assert.deepEqual(box.prompts(/\$/), []);

  box.server.requests.length = 0;
  await box.run({ ...scenario, "mind.hints": false });
  assert.deepEqual(box.prompts(/bought with|customers like you/), []);
});

Deno.test("a page says how much customers like the shopper favour each product", async () => {
  await using box = await modelSandbox({ decide: (_, usual) => shops(usual) ?? { action: "leave" } });
  const marked = async (recommender) => {
    box.server.requests.length = 0;
    await box.run({ agents: 60, rounds: 1, "shop.recommender": recommender });
    const lines = box.prompts(/You last bought: "/).flatMap((prompt) => prompt.match(/^[A-F]\. .*/gm) ?? []);
    const figures = lines.flatMap((line) => Number(/([\d.]+)x as popular/.exec(line)?.[1]) || []);
    return figures.sort((a, b) => a - b)[figures.length >> 1];
  };
  const [random, related] = [await marked("random"), await marked("co-purchase")];
  assert.ok(random > 0.5 && random < 2 && related > 1.5 * random, `${random} and ${related}`);
});

Deno.test("a plan to shop keeps its query, and a viewer who buys keeps its comment", async () => {
  let wanted = "a red lipstick";
  await using box = await modelSandbox({
    decide(prompt, usual) {
      if (usual.goal) return { goal: "shop", query: wanted };
      return prompt.includes("On offer") ? { action: "A", comment: "Sold!" } : { action: "leave" };
    },
  });
  const searches = "SELECT DISTINCT text FROM events WHERE kind = 'search'";
  const run = await box.run({ rounds: 1, interventions: [{ round: 1, campaign: { products: ["p3"], reach: 1 } }] });
  assert.deepEqual(await column(run, searches), [wanted]);
  assert.deepEqual(await column(run, "SELECT count(*) FROM events WHERE text = 'Sold!'"), [run.purchases]);
  assert.ok(run.purchases > 0);
  for (wanted of ["N/A", "none.", "max 5 words"]) {
    assert.deepEqual(await column(await box.run({ rounds: 1 }), searches), []);
  }
});

Deno.test("an agent must give stars only to what it has tried, and is told how that turned out", async () => {
  await using box = await modelSandbox({
    decide(prompt, usual) {
      if (usual.goal) return { goal: "chat" };
      const heard = /^(\w)\. .*\(not tried\)/m.exec(prompt);
      return usual.product ? heard ? { product: heard[1], stars: 0 } : { product: "A", stars: 5 } : { stars: 5 };
    },
  });
  const run = await box.run({ ...twoTrades(box), agents: 30 });
  const demanded = box.prompts(/stars: 1-5/);
  assert.ok(demanded.length > 0 && demanded.length < run.modelByPurpose.reply.calls);
  for (const prompt of demanded) assert.match(prompt, /You have tried it, and it turned out \w/);
  const unowned = (kind) =>
    column(
      run,
      `SELECT DISTINCT stars FROM events JOIN agents USING (agent_id)
       WHERE kind = '${kind}' AND NOT list_contains(history, product_id)`,
    );
  assert.deepEqual(await unowned("reply"), []);
  assert.deepEqual(await unowned("chat"), [5], "it passes on the praise that it heard");
});

/** Orders of eight lines each, of 30 products. */
function supermarket(box) {
  const lines = Array.from({ length: 1600 }, (_, at) => `c${(at >> 3) % 50},${at >> 3},item ${at * 7 % 30},2`);
  const orders = box.write("orders.csv", `customer_id,order_id,title,unit_price\n${lines.join("\n")}`);
  return { orders, rounds: 1, "social.enabled": false };
}

function listMaker(answer) {
  return modelSandbox({
    decide: (_, usual) =>
      shops(usual) ??
        (usual.A ? Object.fromEntries(Object.keys(usual).map((name, at) => [name, answer(at)])) : { action: "leave" }),
  });
}

Deno.test("a large order comes from one call, and the next page knows of it", async () => {
  await using box = await listMaker((at) => at < 9 ? "yes" : "no");
  const run = await box.run(supermarket(box));
  assert.deepEqual(
    await query(run.folder, "SELECT DISTINCT count(*) AS lines, mind FROM purchases GROUP BY order_id, mind"),
    [
      { lines: 9, mind: "llm" },
    ],
  );
  const { list, browse, consider } = run.modelByPurpose;
  assert.deepEqual([list.calls, browse.calls, consider], [run.turns, run.turns, undefined]);
  assert.equal(box.prompts(/In your basket: ".* and 6 more/).length, run.turns);
});

Deno.test("a hybrid crowd makes lists as long as its panel's", async () => {
  let every;
  await using box = await listMaker((at) => at % every ? "no" : "yes");
  for (every of [2, 8]) {
    const run = await box.run({ ...supermarket(box), agents: 300, "mind.kind": "hybrid" });
    const [panel, crowd] = await column(
      run,
      "SELECT count(*) / count(DISTINCT order_id) FROM purchases GROUP BY mind ORDER BY mind DESC",
    );
    assert.ok(Math.abs(crowd / panel - 1) < 0.3, `${crowd} lines for ${panel}`);
  }
});
