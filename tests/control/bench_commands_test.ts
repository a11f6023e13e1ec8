import assert from "node:assert/strict";
import { commandOf, stepsOf } from "../../bench/commands.ts";
import { command, sandbox } from "../support/runs.ts";

Deno.test("the benchmark of commands has a step for each one in --help", async () => {
  using box = sandbox();
  const { stdout } = await command(["--help"]);
  const listed = stdout.split("Commands:")[1].match(/(?<=^ {2})\w+/gm);
  assert.deepEqual(new Set(Object.keys(await stepsOf(box.path(""), 20, 10)).map(commandOf)), new Set(listed));
});
