// One browser and one server, which is restarted on its port where a step needs that.
import assert from "node:assert/strict";
import { spawnServer } from "../support/http_client.ts";
import { sandbox } from "../support/runs.ts";
import { openBrowser } from "./browser.ts";
import { costSteps } from "./cost_steps.ts";
import { experimentSteps } from "./experiment_steps.ts";
import { notebookSteps } from "./notebook_steps.ts";
import { reportSteps } from "./report_steps.ts";
import { runSteps } from "./run_steps.ts";
import { shopSteps } from "./shop_steps.ts";

const GROUPS = { shopSteps, runSteps, notebookSteps, experimentSteps, reportSteps, costSteps };

Deno.test("the page", async (test) => {
  using local = sandbox();
  const start = (...flags) => spawnServer(["--runs", local.path("runs"), ...flags], { LMAGENT_TOKEN: "secret" });
  const server = await start();
  await using browser = await openBrowser(server.url);
  let running = server;
  await using _ = { [Symbol.asyncDispose]: () => running[Symbol.asyncDispose]() };
  const tools = {
    ...browser,
    local,
    server,
    kill: () => running.end("SIGKILL"),
    async restart(...flags) {
      await running.end("SIGKILL");
      running = await start("--port", new URL(server.url).port, ...flags);
    },
    /** Later steps build on earlier ones, so a failure ends the test. */
    async step(name, work) {
      const hasPassed = await test.step(name, async () => {
        await work();
        assert.deepEqual(browser.faults.splice(0), []);
      });
      if (hasPassed) return;
      await browser.shoot("failure");
      assert.fail(`${name} ${browser.faults}`);
    },
  };

  await tools.step("a wrong token is refused, and the link signs in", async () => {
    const { page, field } = browser;
    assert.equal((await fetch(`${server.url}/page.js`, { method: "HEAD" })).status, 200);
    await page.goto(server.url);
    await field("Token").fill("wrong");
    await page.keyboard.press("Enter");
    await page.getByText("That is not this server's token.").waitFor();
    await page.goto(server.link);
    await page.getByText("Add your shop", { exact: true }).waitFor();
    assert.ok(!page.url().includes(server.token));
  });
  // Each group stands alone, so `-- runSteps` runs only that one.
  for (const name of Deno.args.length ? Deno.args : Object.keys(GROUPS)) await GROUPS[name](tools);
});
