import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync, writeFileSync } from "node:fs";
import * as fc from "fast-check";
import { Journal } from "../../../workers/models/journal.ts";
import { askMany, setUp } from "./fixture.ts";

Deno.test("a journal cut at any byte keeps its whole lines and takes more", async () => {
  await using run = await setUp();
  const entries = fc.array(fc.tuple(fc.nat(5), fc.string({ unit: "grapheme" })), { minLength: 1 });
  const property = fc.property(entries, fc.nat(), (values, cut) => {
    writeFileSync(run.path, "");
    let journal = Journal.open(run.path);
    values.forEach(([round, value], index) => journal.put(round, `k${index}`, value));
    journal.close();
    const bytes = readFileSync(run.path);
    const kept = bytes.subarray(0, cut % (bytes.length + 1));
    writeFileSync(run.path, kept);
    journal = Journal.open(run.path);
    journal.put(3, "later", "added");
    const whole = kept.filter((byte) => byte === 10).length;
    values.forEach(([round, value], index) =>
      assert.equal(journal.get(round, `k${index}`), index < whole ? value : undefined)
    );
    assert.equal(journal.get(3, "later"), "added");
    assert.equal([...journal.entries("k")].length, whole);
    journal.close();
  });
  fc.assert(property, { seed: 1, numRuns: 30 });
});

Deno.test("recall makes a value once and gives back every bit of its vectors", async () => {
  await using run = await setUp();
  const value = { vectors: [Float32Array.of(9, 0.1, -0, 1e-40).subarray(1), new Float32Array(400_000).fill(0.3)] };
  let made = 0;
  const make = () => Promise.resolve((made++, value));
  for (const readOnly of [false, true]) {
    const journal = Journal.open(run.path, { readOnly });
    assert.deepEqual(await Promise.all([journal.recall(2, "a", make), journal.recall(2, "a", make)]), [value, value]);
    journal.close();
  }
  assert.equal(made, 1);
});

Deno.test("a file that is no journal is refused and left as it is", async () => {
  await using run = await setUp();
  writeFileSync(run.path, "id,title\n1,mug");
  assert.throws(() => Journal.open(run.path), { name: "InputError", message: /damaged/ });
  assert.equal(run.written(), "id,title\n1,mug");
});

Deno.test("after kill -9, only the calls in flight are made again", async () => {
  await using run = await setUp({ shuffleMs: 2 });
  await using clean = await setUp();
  const script = `
    import { askMany } from "${import.meta.resolve("./fixture.ts")}";
    import { Gateway } from "${import.meta.resolve("../../../workers/models/gateway.ts")}";
    import { Journal } from "${import.meta.resolve("../../../workers/models/journal.ts")}";
    import { modelSettings } from "${import.meta.resolve("../../../world/settings/model.ts")}";
    const model = modelSettings.parse({ baseUrl: Deno.args[0], concurrency: 4 });
    const journal = Journal.open(Deno.args[1]);
    await askMany(await Gateway.open({ model, budget: { tokens: 1e9 }, journal, products: [], environment: {} }), 100);`;
  const child = spawn(Deno.execPath(), ["eval", script, run.server.baseUrl, run.path], { stdio: "ignore" });
  run.server.options.answer = () => void (run.server.stats.answers === 40 && child.kill("SIGKILL"));
  assert.deepEqual(await once(child, "exit"), [null, "SIGKILL"]);
  assert.deepEqual(await askMany(await run.open(), 100), await askMany(await clean.open(), 100));
  assert.ok(run.server.stats.answers <= 104);
});
