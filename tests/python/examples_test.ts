import assert from "node:assert/strict";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { readExperiment } from "../../analysis/experiment/folder.ts";
import { query } from "../../control/api/simulate.ts";
import { replayRun } from "../../workers/run/run.ts";
import { readRun } from "../../workers/store/run_folder.ts";
import { sandbox } from "../support/runs.ts";

async function example(name, cwd, ...flags) {
  const script = fileURLToPath(new URL(`../../examples/python/${name}`, import.meta.url));
  const command = new Deno.Command(Deno.env.get("PYTHON") ?? "python3", { args: ["-B", script, ...flags], cwd });
  const { success, stdout, stderr } = await command.output();
  assert.ok(success, new TextDecoder().decode(stderr));
  return new TextDecoder().decode(stdout);
}

Deno.test("item-kNN is opened more than random pages, and its run replays without it", async () => {
  using box = sandbox();
  const out = box.path();
  const flags = ["--agents", "1000", "--rounds", "3", "--seeds", "3", "--out", out];
  assert.match(await example("compare.py", box.path(""), ...flags), /^click_rate +item-knn .* higher$/m);
  const { run, digest } = readExperiment(out).bySeed.find(({ arm }) => arm === "item-knn");
  assert.equal((await replayRun(join(out, run), { out: box.path(), workers: 2 })).digest, digest);
});

Deno.test("the environment plays one round a step, and an action holds for that round alone", async () => {
  using box = sandbox();
  const runs = box.path();
  const printed = await example("environment.py", box.path(""), "--runs", runs);
  const steps = [...printed.matchAll(/^Round (\d): revenue ([\d.]+), with a sale on (.*)$/gm)];
  const folder = join(runs, [...Deno.readDirSync(runs)].find(({ name }) => !name.startsWith(".")).name);
  const rounds = await query(folder, "SELECT round, revenue FROM rounds WHERE round > 0 ORDER BY 1");
  assert.equal(rounds.length, 4);
  assert.deepEqual(steps.map(([, round, revenue]) => ({ round: +round, revenue: +revenue })), rounds);
  assert.deepEqual(
    readRun(folder).scenario.interventions.map(({ round, until, price }) => [round, until, price.products]),
    steps.slice(1).map(([, round, , products]) => [+round, +round, JSON.parse(products.replaceAll("'", '"'))]),
  );
});
