import assert from "node:assert/strict";
import { resolve } from "node:path";
import { loadScenario, mergeSettings } from "../../world/import/load_scenario.ts";
import { parseScenario } from "../../world/settings/scenario.ts";
import { sandbox } from "../support/runs.ts";

Deno.test("an unknown key suggests the nearest, at any depth", () => {
  assert.throws(() => parseScenario({ agnets: 5 }), /"agnets": did you mean "agents"/);
  assert.throws(() => parseScenario({ memory: { fats: "off" } }), /did you mean "memory.fast"/);
  const interventions = [{ round: 1, price: { products: ["p1"], factr: 0.5 } }];
  assert.throws(() => parseScenario({ interventions }), /did you mean "interventions.0.price.factor"/);
});

Deno.test("a bad value is quoted beside its key, unless it may hold a password", () => {
  assert.throws(() => parseScenario({ network: { k: 5 } }), /network\.k 5: .*multiple of 2/);
  assert.throws(() => parseScenario({ agents: 1e9 }), /agents 1000000000/);
  assert.throws(
    () => parseScenario({ model: { baseUrl: "http://me:hunter2@localhost/v1" } }),
    ({ message }) => message.includes("model.baseUrl") && !message.includes("hunter2"),
  );
});

Deno.test("a file's paths are relative to it, and overrides win key by key", () => {
  using box = sandbox();
  const file = box.write("s.yaml", "\ufeffproducts: p.csv\r\nmind: llm\r\nnetwork: { k: 4, p: 0.5 }\r\n");
  const scenario = parseScenario(loadScenario(file, { "network.p": 0, orders: "o.csv", mind: { images: false } }));
  assert.deepEqual([scenario.products, scenario.orders], [box.path("p.csv"), resolve("o.csv")]);
  assert.deepEqual([scenario.network.k, scenario.network.p], [4, 0]);
  assert.deepEqual([scenario.mind.kind, scenario.mind.images], ["llm", false]);
});

Deno.test("a scenario keeps its settings under CR line ends, and an id its leading zeros", () => {
  using box = sandbox();
  const { agents, shop } = parseScenario(
    loadScenario(box.write("s.yaml", "# Mine\ragents: 20\rshop: { unreleased: [007, 7, 0] }\r")),
  );
  assert.deepEqual([agents, shop.unreleased], [20, ["007", "7", "0"]]);
});

Deno.test("a file that is no scenario is named for what it is", () => {
  using box = sandbox();
  assert.throws(() => loadScenario(box.write("e.yaml", "title: A\narms: { b: {} }")), /it is an experiment/);
  assert.throws(() => loadScenario(box.path(".")), /it is a folder/);
  Deno.writeFileSync(box.path("old.yaml"), Buffer.from("products: caf\xe9.csv", "latin1"));
  assert.throws(() => loadScenario(box.path("old.yaml")), /save it as UTF-8/);
});

Deno.test("settings that hold themselves, or go very deep, get one line", () => {
  using box = sandbox();
  const refusal = { name: "InputError", message: /^Cannot read [^\n]{1,200}$/ };
  for (const text of ["shop: &a { shop: *a }", "interventions: &a [*a]", `agents: ${"[".repeat(5000)}`]) {
    assert.throws(() => loadScenario(box.write("scenario.yaml", text)), refusal);
  }
  const lists = JSON.parse("[".repeat(100_000) + "]".repeat(100_000));
  for (const settings of [{ ["a.".repeat(100_000)]: 1 }, { interventions: lists }]) {
    assert.throws(() => loadScenario(undefined, settings), refusal);
  }
});

Deno.test("very many keys merge, and change neither the base nor any prototype", () => {
  const base = { shop: { stock: 1 } };
  const many = Object.fromEntries(Array.from({ length: 50_000 }, (_, index) => [`shop.k${index}`, index]));
  const merged = mergeSettings(base, { ...many, "__proto__.agents": 1 });
  assert.deepEqual([Object.keys(merged.shop).length, merged.agents, {}.agents], [50_001, undefined, undefined]);
  assert.deepEqual(base, { shop: { stock: 1 } });
});
