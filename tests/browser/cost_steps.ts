import assert from "node:assert/strict";
import { failure, startModelServer } from "../support/model_server.ts";

/** With these prices a token is a hundredth of a cent, so the page's dollars are the model server's own count. */
const PRICES = ["--set", "model.prices.input=100", "--set", "model.prices.output=100"];
const inDollars = (tokens) => `$${(tokens / 1e4).toFixed(tokens < 1e4 ? 4 : 2)}`;

export async function costSteps(
  { page, card, link, button, field, tile, open, status, shoot, server, kill, restart, step },
) {
  await using model = await startModelServer({ cheapTokens: true, sentences: 20 });
  const flags = [
    "--base-url",
    model.baseUrl,
    ...PRICES,
    "--set",
    "model.concurrency=1",
    "--set",
    "model.outageSeconds=1",
  ];
  await restart(...flags, "--budget-usd", 100);
  let shop, run, earlierTokens;
  const paid = () => model.stats.tokens - earlierTokens;
  const showsWhatWasPaid = async () => {
    assert.equal((await server.get(run)).spent.tokens, paid());
    await tile("Model cost").getByText(inDollars(paid()), { exact: true }).waitFor();
    await card("Cost").getByRole("row", { name: new RegExp(`^all \\S+ ${paid().toLocaleString("en-US")} `) }).waitFor();
  };
  /** Lets so many more calls through, and then answers as `then` does. Settles at that call. */
  function after(calls, then) {
    const { promise, resolve } = Promise.withResolvers();
    model.options.answer = () => calls-- > 0 ? {} : (resolve(), then());
    return promise;
  }

  await step("a model run on a shop with picture URLs shows its estimate, and asks", async () => {
    const products = "id,title,price,image\n1,Red mug,5,http://127.0.0.1:9/red.png\n2,Blue mug,6,\n";
    shop = await server.upload({ products: ["mugs.csv", products] });
    await open(`/shops/${shop.id}`);
    await link("Watch a run").click();
    await field(/^Agents$/).fill("4");
    await field("Rounds").fill("1");
    await field("Mind").selectOption("llm");
    await field("Pace").selectOption("Full speed");
    assert.ok(!await field("The model sees product pictures").isChecked());
    const before = (await server.get("/runs")).length;
    await button("Estimate the cost").click();
    await card("What it will cost").getByText(/\$[\d.]+ to \$[\d.]+/).waitFor();
    await card("What it will cost").getByText(`which has cost ${inDollars(model.stats.tokens)}`).waitFor();
    await shoot("estimate");
    await button("Cancel").click();
    assert.equal((await server.get("/runs")).length, before);
    await button("Estimate the cost").click();
    await card("What it will cost").waitFor();
    earlierTokens = model.stats.tokens;
    await button("Start and pay").click();
    await status("done");
    assert.equal(await tile("Model cost").textContent(), inDollars(paid()));
  });

  await step("the cost is the model server's own after a budget stop in round 1", async () => {
    const query = `?shop=${shop.id}`;
    earlierTokens = model.stats.tokens;
    run = await server.start(
      { agents: 4, rounds: 30, mind: { kind: "llm", images: false }, budget: { usd: 0.05 } },
      query,
    );
    await open(`${run}/analysis`);
    await status("stopped");
    assert.equal((await server.get(run)).round, 0);
    assert.ok(paid() > 0);
    await showsWhatWasPaid();
    await shoot("budget_stop");
  });

  await step(
    "its cap is raised, spending moves within a round, and Pause gives a sign that a new pace keeps",
    async () => {
      const slow = Promise.withResolvers();
      const held = after(1, () => slow.promise);
      await field("Cap in dollars").fill("50");
      await button("Raise the cap and go on").click();
      await held;
      await showsWhatWasPaid();
      await button("Pause").click();
      await status("pausing");
      await field("Pace").selectOption("Slow");
      await server.until(run, ({ paceSeconds }) => paceSeconds === 3);
      slow.resolve({});
      await status("paused");
      await field("Pace").selectOption("Full speed");
    },
  );

  await step("it is so after an outage, an interview and Stop", async () => {
    after(3, () => failure(503, "Down"));
    await button("Resume").click();
    await status("stopped");
    await showsWhatWasPaid();
    model.options.answer = undefined;
    await server.post(`${run}/agents/0/interview`, { question: "Why?" });
    await card("Cost").getByRole("row", { name: /^interviews 1 / }).waitFor();
    await showsWhatWasPaid();
    const slow = Promise.withResolvers();
    const held = after(2, () => slow.promise);
    await button("Resume").click();
    await held;
    await button("Stop").click();
    await status("stopping");
    slow.resolve({});
    await status("stopped");
    await showsWhatWasPaid();
  });

  await step(
    "after a kill it is above that by no more than the call in flight, and the budget is still spent",
    async () => {
      const slow = Promise.withResolvers();
      const held = after(3, () => slow.promise);
      await button("Resume").click();
      await held;
      await kill();
      const answers = model.stats.answers;
      slow.resolve({});
      await restart(...flags, "--budget-usd", 0.01);
      assert.equal(model.stats.answers, answers + 1);
      const { spent } = await server.get(run);
      assert.ok(spent.tokens >= paid() && spent.tokens < paid() + 10_000, `${spent.tokens} for ${paid()}`);
      await tile("Model cost").getByText(inDollars(spent.tokens), { exact: true }).waitFor();
      assert.equal((await server.get("/settings")).spent.tokens, earlierTokens + spent.tokens);
      await link("Runs").click();
      await page.getByText("The server's budget is spent").waitFor();
      await card("All runs").getByText(`model cost ${inDollars(spent.tokens)}`).waitFor();
    },
  );
}
