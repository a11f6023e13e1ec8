import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { interview } from "../../analysis/interview.ts";
import { query } from "../../control/api/simulate.ts";
import { modelSandbox } from "../support/model_runs.ts";
import { command } from "../support/runs.ts";

function contentsOf(folder) {
  const files = readdirSync(folder, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile() && entry.name !== "interview_spending.json");
  return Object.fromEntries(
    files.map(({ parentPath, name }) => join(parentPath, name)).map((path) => [path, readFileSync(path)]),
  );
}

async function lastPurchase({ folder }) {
  const sql =
    "SELECT agent_id AS id, title, reason FROM events JOIN products USING (product_id) WHERE kind = 'purchase'";
  return (await query(folder, `${sql} ORDER BY round DESC, id, step DESC`))[0];
}

Deno.test("a local agent says what it bought and why, and that it is no language model", async () => {
  await using box = await modelSandbox();
  const run = await box.run({ "mind.kind": "local", agents: 50 });
  const { id, title, reason } = await lastPurchase(run);
  const before = contentsOf(run.folder);
  const { code, stdout } = await command(["interview", run.folder, "--agent", id, "Why did you buy that?"]);
  assert.equal(code, 0);
  for (const text of [title, reason, "No language model wrote this"]) assert.ok(stdout.includes(text), stdout);
  assert.match((await interview(run.folder, id, "What is the capital of Peru?")).answer, /I can only tell you/);
  assert.deepEqual(contentsOf(run.folder), before);
  assert.equal(box.server.stats.requests, 0);
});

Deno.test("the model answers for its agent from its tastes and deeds, and the run is unchanged", async () => {
  await using box = await modelSandbox({
    decide: (_, usual) => usual.answer ? { answer: "It was cheap." } : usual.tastes && { tastes: "Plain things" },
  });
  const run = await box.run();
  const { id, title } = await lastPurchase(run);
  const before = contentsOf(run.folder);
  const { answer, mind, note, tokens } = await interview(run.folder, id, "Why did you buy that?");
  assert.deepEqual([answer, mind, note], ["It was cheap.", "llm", undefined]);
  assert.equal(tokens, box.server.stats.tokens - run.model.tokens);
  for (const text of [`I bought "${title}"`, "Plain things", '"Why did you buy that?"']) {
    assert.ok(box.prompts().at(-1).includes(text), text);
  }
  box.server.options.malformed = "prose";
  const failed = await interview(run.folder, id, "Why did you buy that?");
  assert.ok(failed.mind === "fallback" && failed.answer.includes(title));
  assert.match(failed.note, /gave no valid answer.*No language model wrote this/);
  assert.deepEqual(contentsOf(run.folder), before);
});

Deno.test("an agent who is not there, or an empty question, is refused", async () => {
  await using box = await modelSandbox();
  const { folder } = await box.run({ "mind.kind": "local" });
  await assert.rejects(interview(folder, 12, "Hello?"), { name: "InputError", message: /expected 0 to 11/ });
  await assert.rejects(interview(folder, 1, " "), { name: "InputError" });
});
