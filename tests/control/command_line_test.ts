import assert from "node:assert/strict";
import { join } from "node:path";
import { shortPath } from "../../control/cli/describe_run.ts";
import { overridesOf } from "../../control/cli/flags.ts";
import { command, sandbox } from "../support/runs.ts";

Deno.test("simulate ends with its results and the next command, and query reads them in three forms", async () => {
  using box = sandbox();
  const out = box.path();
  const { code, stdout, stderr } = await command(["simulate", "--agents", "1,000", "--rounds", 3, "--out", out]);
  assert.equal(code, 0);
  assert.match(stderr, /Rounds █+ 3\/3/);
  for (
    const part of ["Funnel", "Best sellers", "top 10", "PMI", "by channel", "not a language model", `query ${out}`]
  ) {
    assert.ok(stdout.includes(part), part);
  }
  assert.match((await command(["query", out, " "])).stderr, /it is empty/);
  const sql = "SELECT count(*) AS agents FROM agents";
  const forms = await Promise.all([[], ["--csv"], ["--json"]].map((flags) => command(["query", out, sql, ...flags])));
  assert.deepEqual(forms.map(({ stdout }) => stdout), ["agents\n  1000\n", "agents\n1000\n", '[{"agents":1000}]\n']);
});

Deno.test("with --json standard output is one document, and flags override the scenario file", async () => {
  using box = sandbox();
  const scenario = box.write("s.yaml", "agents: 40\nrounds: 9\n");
  const { stdout } = await command([
    "simulate",
    scenario,
    "--rounds",
    2,
    "--set",
    "social.enabled=false",
    "--out",
    box.path(),
    "--json",
  ]);
  const { status, agents, rounds, turns, model, seconds, overview } = JSON.parse(stdout);
  assert.deepEqual([status, agents, rounds, turns, model.calls], ["done", 40, 2, 80, 0]);
  assert.deepEqual(Object.keys(seconds), ["setup", "rounds", "analysis"]);
  assert.ok(overview.channels.every(({ channel }) => ["recommender", "search"].includes(channel)));
});

Deno.test("bad input gets one line and exit status 2", async () => {
  using box = sandbox();
  for (
    const [args, message] of [
      [["simulate", "--agents", "many"], /--agents.*many.*number/],
      [["simulate", "--agnets", "5"], /unknown option.*--agents/],
      [["simulate", "--set", "netwrok.p=1"], /did you mean "network/],
      [["simulate", "--workers", "0"], /0 workers/],
      [["simulate", "--mind", "gpt"], /"gpt".*local/],
      [["simulate", "--products", box.path("none.csv")], /none\.csv/],
      [["simulate", box.write("bad.yaml", "agents: [1\nrounds")], /bad\.yaml.*line/],
      [["query", box.path("nowhere"), "SELECT 1"], /is not a run/],
    ]
  ) {
    const { code, stdout, stderr } = await command(args);
    assert.deepEqual([code, stdout, stderr.trim().split("\n").length], [2, "", 1], `${args}: ${stderr}`);
    assert.match(stderr, message);
  }
});

Deno.test("--set takes null for no value, and text only in quotes", () => {
  const { model } = overridesOf({ set: ["model.extra.tier=null", 'model.extra.user="null"', "model.name=nullius"] });
  assert.deepEqual(model, { extra: { tier: null, user: "null" }, name: "nullius" });
});

Deno.test("the current folder is printed as a dot", () => {
  assert.deepEqual([Deno.cwd(), join(Deno.cwd(), "runs")].map(shortPath), [".", "runs"]);
});

Deno.test("every command has a task and its own help", async () => {
  const names = [...(await command(["--help"])).stdout.matchAll(/^ {2}(\w+) \[options\]/gm)].map(([, name]) => name);
  const { tasks } = JSON.parse(Deno.readTextFileSync(new URL("../../deno.json", import.meta.url)));
  assert.deepEqual(
    names.toSorted(),
    Object.keys(tasks).filter((task) => tasks[task].endsWith(`main.ts ${task}`)).sort(),
  );
  for (const name of names) {
    assert.match((await command([name, "--help"])).stdout, new RegExp(`^Usage: lmagent ${name}`));
  }
});
