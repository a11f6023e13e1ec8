import assert from "node:assert/strict";
import { Downloads, DOWNLOADS_AT_ONCE } from "../../control/http/downloads.ts";
import { merge } from "../../control/web/notebook/saved_cells.ts";
import { parseScenario } from "../../world/settings/scenario.ts";
import { testServer } from "../support/http.ts";
import * as fc from "fast-check";

Deno.test("no one request ends or stalls the server", async () => {
  await using server = testServer();
  const run = await server.start({ agents: 10_000, rounds: 10 });
  const wide = Object.fromEntries(Array.from({ length: 50_000 }, (_, key) => [`k${key}`, 0]));
  const deep = JSON.parse(`${'{"a":['.repeat(500)}1${"]}".repeat(500)}`);
  for (const settings of [{ [".".repeat(100_000)]: 1 }, wide, deep]) {
    for (const [path, body] of [["/runs", settings], ["/estimates", settings], ["/experiments", { base: settings }]]) {
      assert.match(await server.refusal("POST", path, body), /^400 Cannot read the request: expected at most/);
    }
  }
  const grid = { seed: [...Array(22).keys()], rounds: [...Array(22).keys()] };
  const arms = Object.fromEntries(Array.from({ length: 500 }, (_, arm) => [`a${arm}`, { grid }]));
  assert.match(await server.refusal("POST", "/experiments", { arms }), /^400 Cannot compare 968 arms/);
  const { events } = await server.until(run, "done");
  assert.match(
    await server.refusal("POST", `${run}/query`, { sql: "SELECT repeat('x',200000) FROM range(10000)" }),
    /^400 /,
  );

  const unread = await Promise.all(Array.from({ length: 40 }, () => server.send("GET", `${run}/tables/events`)));
  assert.equal(unread.filter(({ ok }) => ok).length, DOWNLOADS_AT_ONCE);
  assert.equal((await server.get(`${run}/dashboard`)).state.events, events);
  assert.equal((await unread.find(({ ok }) => ok).text()).trim().split("\n").length, events + 1);
  await Promise.all(unread.filter(({ bodyUsed }) => !bodyUsed).map(({ body }) => body.cancel()));
});

Deno.test("a download gives up its place when it ends, fails, is cancelled or is not read", async () => {
  const downloads = new Downloads(0.05);
  let closed;
  async function* chunks(fails) {
    try {
      if (fails) throw new Error("No table");
      for (let chunk = 0; chunk < 5; chunk++) yield new TextEncoder().encode("a");
    } finally {
      closed.resolve();
    }
  }
  const endings = [
    async () => assert.equal(await (await downloads.send("a.csv", chunks())).text(), "aaaaa"),
    () => assert.rejects(downloads.send("a.csv", chunks(true)), /No table/),
    async () => (await downloads.send("a.csv", chunks())).body.cancel(),
    () => downloads.send("a.csv", chunks()),
  ];
  for (const end of endings.flatMap((end) => Array(DOWNLOADS_AT_ONCE + 1).fill(end))) {
    closed = Promise.withResolvers();
    await end();
    await closed.promise;
  }
});

Deno.test("merging two tabs' notebooks loses no edit, and brings back no cell that one removed", () => {
  const cellsOf = (texts) => texts.map((sql) => ({ title: "", sql, view: "table" }));
  const edits = fc.array(fc.constantFrom("keep", "change", "remove"), { minLength: 5, maxLength: 5 });
  fc.assert(
    fc.property(edits, edits, (mine, theirs) => {
      const base = ["0", "1", "2", "3", "4"];
      const edited = (edits, who) =>
        base.flatMap((sql, at) => ({ keep: sql, change: who + sql, remove: [] })[edits[at]]);
      const [own, other] = [edited(mine, "m"), edited(theirs, "t")];
      const merged = merge(cellsOf(base), cellsOf(own).map((cell, key) => ({ key, cell })), cellsOf(other));
      const wanted = [...own, ...other].filter((sql) =>
        !base.includes(sql) || own.includes(sql) && other.includes(sql)
      );
      assert.deepEqual(merged.map(({ cell }) => cell.sql).sort(), [...new Set(wanted)].sort());
    }),
    { seed: 5 },
  );
});

Deno.test("a wrong setting is told in plain words", () => {
  const cases = [
    [{ agents: 2.5 }, "agents 2.5: expected a whole number"],
    [{ rounds: 0 }, "rounds 0: expected at least 1"],
    [{ network: { k: 3 } }, "network.k 3: expected a multiple of 2"],
    [{ social: { enabled: "yes" } }, 'social.enabled "yes": expected true or false'],
    [{ shop: { stock: "lots" } }, 'shop.stock "lots": expected one of unlimited, file, or a number'],
    [{ interventions: [{ stock: { all: true } }] }, "interventions.0.stock.units: it is missing; expected a number"],
  ];
  for (const [settings, words] of cases) {
    assert.throws(() => parseScenario(settings), { message: `Invalid scenario setting ${words}` });
  }
});
