import assert from "node:assert/strict";
import { readdirSync } from "node:fs";
import { outputOf, spawnCommand } from "../support/runs.ts";

const DESIGN = {
  title: "Long",
  base: { agents: 300, rounds: 3 },
  seeds: 500,
  arms: { sale: { interventions: [{ price: { all: true, factor: 0.8 } }] } },
};

export async function experimentSteps(
  { page, card, link, button, field, tile, open, path, status, shoot, server, local, step },
) {
  await step("an experiment that is stopped says how many seeds it has, and what is untested", async () => {
    await open("/experiments");
    await field("Shop").selectOption("The built-in shop");
    await button("Edit as YAML").click();
    await field("The experiment, as YAML").fill(JSON.stringify(DESIGN).replace("seeds", "sedes"));
    await button("Start experiment").click();
    await page.getByText('did you mean "seeds"').waitFor();
    await field("The experiment, as YAML").fill(JSON.stringify(DESIGN));
    await button("Start experiment").click();
    await status("running");
    await server.until(path(), ({ activity }) => activity?.task === "Runs" && activity.done >= 10);
    await button("Stop").click();
    await status("stopped");
    const { result } = await server.get(path());
    assert.equal(await tile("Seeds").textContent(), `${result.effects[0].seeds} of 500`);
    await page.getByText(/not yet been tested against its assumptions/).waitFor();
    await shoot("stopped_experiment");
  });

  await step("one that the command line plays says so, and is stopped once that is killed", async () => {
    const out = local.path("runs/theirs");
    const child = spawnCommand([
      "experiment",
      local.write("long.json", JSON.stringify(DESIGN)),
      "--out",
      out,
      "--workers",
      1,
    ]);
    const ended = outputOf(child);
    try {
      await open("/experiments");
      await card("All experiments").getByText("running").waitFor();
      assert.ok(readdirSync(out).includes("experiment.json"));
      await open("/experiments/theirs");
      await page.getByText("press Ctrl-C there").waitFor();
      assert.equal(await button("Stop").count(), 0);
      assert.match(await server.refusal("POST", "/experiments/theirs/stop"), /^409 Another process/);
      assert.match(await server.refusal("DELETE", "/experiments/theirs"), /^409 Another process/);
    } finally {
      child.kill("SIGKILL");
      await ended;
    }
    await page.getByText("Its process ended").waitFor();
  });

  await step("a study is started from the page, and has charts", async () => {
    await link("Studies").click();
    await field(/^Study/).selectOption("topology");
    await field("Agents").fill("100");
    await field("Seeds").fill("2");
    await page.getByText("More settings").click();
    await field("More settings").fill("rounds: 5");
    await button("Start study").click();
    await status("done");
    await page.getByRole("img", { name: "Effects on clustering" }).waitFor();
    await shoot("study");
  });
}
