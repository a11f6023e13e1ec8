import assert from "node:assert/strict";
import { mkdirSync, renameSync } from "node:fs";
import { join } from "node:path";
import { storedExperiment } from "../../../analysis/experiment/folder.ts";
import { storedStudy } from "../../../analysis/studies/study.ts";
import { experiment, query, report, study, validate } from "../../../mod.ts";
import { readRun } from "../../../workers/store/run_folder.ts";
import { mergeSettings } from "../../../world/import/load_scenario.ts";
import { startModelServer } from "../../support/model_server.ts";
import { sandbox } from "../../support/runs.ts";
import { contentsOf, copyOf, readJson } from "./format_1_folders.ts";

const startServer = () => startModelServer({ cheapTokens: true, sentences: 8 });
const goOn = (out, changes) => experiment(mergeSettings(storedExperiment(out), changes), { out, workers: 1 });
const measured = (rows) => rows.map(({ arm, seed, digest, metrics }) => ({ arm, seed, digest, metrics }));

Deno.test("a stopped experiment, study and validation of format 1 can be read, and are not changed by it", async () => {
  using box = sandbox();
  const reported = { experiment: /unfinished/, study: /influence/, "validation/run": /1 of 2 rounds/ };
  for (const [name, text] of Object.entries(reported)) {
    const folder = copyOf(name, box.path());
    const before = contentsOf(folder);
    assert.match(Deno.readTextFileSync((await report(folder, { out: box.path("report.html") })).file), text);
    assert.deepEqual(contentsOf(folder), before);
  }
});

Deno.test("an experiment of format 1 keeps its finished seeds, plays the others whole, and says so", async () => {
  using box = sandbox();
  await using server = await startServer();
  const out = copyOf("experiment", box.path());
  const old = readJson(out, "experiment.json");
  const [finished, halfDone] = [1, 2].map((seed) => contentsOf(join(out, `runs/seed-${seed}`)));
  const changes = { "base.model.baseUrl": server.baseUrl };
  const result = await goOn(out, changes);

  assert.deepEqual([result.status, result.runs.done, result.started], ["done", 6, old.started]);
  assert.deepEqual(measured(result.bySeed.slice(0, 2)), measured(old.bySeed));
  assert.deepEqual(contentsOf(join(out, "runs/seed-1")), finished);
  assert.deepEqual(contentsOf(join(out, "format-1/runs/seed-2")), halfDone);
  assert.deepEqual(readJson(out, "format-1/experiment.json"), old);
  for (const { run } of result.bySeed.slice(2)) {
    const { format, newModelFromRound } = readRun(join(out, run)).manifest;
    assert.deepEqual([format, newModelFromRound], [2, undefined]);
  }
  assert.match(result.notes[0], /Seeds by that model: 1\. By the new one: 2, 3\./);

  assert.equal(result.model.calls, old.model.calls + server.stats.answers);
  const journal = (run) => Deno.readTextFileSync(join(out, run, "seed-2/0-control/journal.jsonl"));
  assert.ok(journal("runs").startsWith(journal("format-1/runs")));
  const again = await goOn(out, changes);
  assert.deepEqual([again.model, again.effects, again.notes], [result.model, result.effects, result.notes]);
});

Deno.test("an experiment whose upgrade was cut short goes on", async () => {
  using box = sandbox();
  await using server = await startServer();
  const out = copyOf("experiment", box.path());
  const old = readJson(out, "experiment.json");
  mkdirSync(join(out, "format-1"));
  for (const name of ["worlds", "outcomes"]) renameSync(join(out, name), join(out, "format-1", name));
  const { status, bySeed } = await goOn(out, { "base.model.baseUrl": server.baseUrl, seeds: 2 });
  assert.deepEqual([status, measured(bySeed.slice(0, 2))], ["done", measured(old.bySeed)]);
});

Deno.test("an experiment of format 1 refuses other settings and metrics, and is left as it was", async () => {
  using box = sandbox();
  const out = copyOf("experiment", box.path());
  const before = contentsOf(out);
  await assert.rejects(goOn(out, { "base.agents": 5 }), /other settings/);
  await assert.rejects(goOn(out, { metrics: { one: "SELECT 1" } }), /Cannot change the metrics/);
  assert.deepEqual(contentsOf(out), before);
});

Deno.test("a study of format 1 goes on with the product that it began with", async () => {
  using box = sandbox();
  const out = copyOf("study", box.path());
  const old = readJson(out, "experiment/experiment.json");
  const settings = storedStudy(out);
  for (const _time of ["first", "again"]) {
    const { status, notes } = await study(settings, { out, workers: 1 });
    const { bySeed, targets } = readJson(out, "experiment/experiment.json");
    assert.deepEqual([status, targets, bySeed.length], ["done", old.targets, 12]);
    assert.deepEqual(measured(bySeed.slice(0, 8)), measured(old.bySeed));
    assert.match(notes.join(), /Seeds by that model: 1, 2\. By the new one: 3\..*Sensitivity is left out/);
  }
});

Deno.test("a validation of format 1 goes on from what it has paid for, and says so", async () => {
  using box = sandbox();
  await using server = await startServer();
  const out = copyOf("validation", box.path());
  const { products, orders } = readJson(out, "run/scenario.json");
  const scenario = { products, orders, agents: 4, rounds: 2, mind: "llm", model: { baseUrl: server.baseUrl } };
  const options = { out, customers: 20, pool: box.pool };
  const before = contentsOf(out);
  await assert.rejects(validate({ ...scenario, seed: 2 }, options), /other settings/);
  assert.deepEqual(contentsOf(out), before);

  const journals = ["journal.jsonl", "run/journal.jsonl"].map((name) => Deno.readTextFileSync(join(out, name)));
  const paid = journals.join().match(/"key":"model /g).length;
  const events = await query(join(out, "run"), "FROM events ORDER BY ALL");
  const { model, society, notes } = await validate(scenario, options);
  assert.deepEqual([society.rounds, model.calls], [2, paid + server.stats.answers]);
  assert.deepEqual(await query(join(out, "run"), "FROM events WHERE round < 2 ORDER BY ALL"), events);
  assert.match(notes.join(), /played its society up to round 1/);
});
