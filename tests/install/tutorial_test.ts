import assert from "node:assert/strict";
import { delimiter, dirname, join } from "node:path";
import { query } from "../../control/api/simulate.ts";
import { readRun } from "../../workers/store/run_folder.ts";
import { Program } from "../nats/cluster.ts";
import { startModelServer, textOf } from "../support/model_server.ts";
import { sandbox } from "../support/runs.ts";
import { copyOfProject, ROOT } from "./project.ts";

const TUTORIAL = Deno.readTextFileSync(join(ROOT, "docs/tutorial.md"));

function blocks(language) {
  return [...TUTORIAL.matchAll(new RegExp(`^\`\`\`${language}\\n([^]*?)\\n\`\`\``, "gm"))].map(([, text]) => text);
}

/** Makes one edit as a reader would, and returns its file. The line that shows the place must be there once. */
function apply(project, diff) {
  const [header, ...lines] = diff.split("\n");
  const [path, end] = header.slice("+++ ".length).split(", at the ");
  const source = Deno.readTextFileSync(join(project, path)).split("\n");
  let at = end === "top" ? 0 : source.length - 1;
  if (!end) {
    const shown = lines.find((line) => line.startsWith(" ")).slice(1);
    const isShown = (line) => shown.endsWith("…") ? line.startsWith(shown.slice(0, -1)) : line === shown;
    assert.equal(source.filter(isShown).length, 1, `docs/tutorial.md expects one line "${shown}" in ${path}`);
    at = source.findIndex(isShown) + Number(lines[0].startsWith(" "));
  }
  const added = lines.filter((line) => line.startsWith("+")).map((line) => line.slice(1));
  Deno.writeTextFileSync(join(project, path), source.toSpliced(at, 0, ...added).join("\n"));
  return path;
}

/** A shopper who likes to buy, and sends back whatever it gave under four stars: far more than the local mind does. */
function answer(body, usual) {
  const stars = /You gave it (\d) of 5 stars/.exec(textOf(body))?.[1];
  if (stars) return { reason: `Worth ${stars}`, answer: stars < 4 ? "yes" : "no" };
  if (usual.goal) return { goal: "shop", query: "" };
  if (usual.action) return { action: textOf(body).includes("You are looking at") ? "buy" : "A" };
}

const MODELS_SHARES = [1, 1, 1, 0, 0];
const ASKED = "FROM events WHERE kind IN ('return', 'keep')";

Deno.test("the tutorial's edits and commands add returns for every mind", async (test) => {
  using box = sandbox();
  await using model = await startModelServer({ cheapTokens: true, record: false, sentences: 20, answer });
  const project = await copyOfProject(box);
  const env = {
    OPENAI_BASE_URL: model.baseUrl,
    OPENAI_API_KEY: "",
    PATH: [dirname(Deno.execPath()), Deno.env.get("PATH")].join(delimiter),
  };
  const shell = async (command) => {
    const program = new Program("sh", ["-c", `cd "$0" && exec ${command}`, project], env);
    return { code: await program.ended, output: program.output };
  };
  const folder = (name) => join(project, "runs", name);
  /** Within a tolerance, widened by so many standard errors, of the shares wanted for 1 to 5 stars. */
  const assertReturns = async (name, mind, wanted, { tolerance = 0, errors = 0 } = {}) => {
    const rows = await query(
      folder(name),
      `SELECT stars, count(*) AS asked, avg((kind = 'return')::INT) AS share ${ASKED} AND mind = '${mind}' GROUP BY 1`,
    );
    const isNear = ({ stars, asked, share }, chance = wanted[stars - 1]) =>
      Math.abs(share - chance) <= tolerance + errors * Math.sqrt(chance * (1 - chance) / asked);
    assert.ok(rows.length >= 4 && rows.every((row) => isNear(row)), JSON.stringify(rows));
  };

  const edits = blocks("diff");
  const edited = edits.slice(0, -1).map((diff) => apply(project, diff));
  await test.step("without the shop's part, the run stops as the tutorial says", async () => {
    const { code, output } = await shell("deno task simulate --out runs/unpaid");
    assert.notEqual(code, 0);
    assert.ok(output.includes(/it would stop with "(.*?)"/.exec(TUTORIAL)[1]), output);
  });
  edited.push(apply(project, edits.at(-1)));
  assert.equal(new Set(edited).size, 3);

  const printed = [];
  for (const command of blocks("sh").flatMap((block) => block.split(/\n(?! )/))) {
    await test.step(command.split("\n")[0], async () => {
      const { code, output } = await shell(command);
      assert.equal(code, 0, output);
      if (command.startsWith("deno task query")) printed.push(output);
    });
  }

  await test.step("the queries print the tables that the tutorial shows", () => {
    for (const [at, table] of blocks("text").entries()) {
      const shown = table.split("\n").map((line) => line.trim().split(/ +/));
      const rows = printed[at].trim().split("\n").slice(-shown.length).map((line) => line.trim().split(/ +/));
      assert.deepEqual(rows[0], shown[0], printed[at]);
      // A change to the shopper model may move the figures a little.
      const [seen, wanted] = [rows, shown].map((each) => each.slice(1).flat().map(Number));
      assert.ok(wanted.every((value, at) => Math.abs(seen[at] - value) <= 0.1 + 0.3 * value), printed[at]);
    }
  });

  await test.step("the local mind returns by the tutorial's chances", async () => {
    const chances = JSON.parse(/RETURN_CHANCES = (.*);/.exec(TUTORIAL)[1]);
    await assertReturns("returns", "local", chances, { errors: 3.5 });
  });

  await test.step("the llm mind does what the model says, and the calls are on its bill", async () => {
    await assertReturns("returns-llm", "llm", MODELS_SHARES);
    const [{ asked, reasoned, calls }] = await query(
      folder("returns-llm"),
      `SELECT count(*) AS asked, count(*) FILTER (reason = 'Worth ' || stars) AS reasoned,
        (SELECT count(*) FROM model_calls WHERE purpose = 'return') AS calls ${ASKED}`,
    );
    assert.deepEqual([reasoned, calls], [asked, asked]);
  });

  await test.step("a hybrid crowd follows its panel, and replays", async () => {
    await assertReturns("returns-hybrid", "llm", MODELS_SHARES);
    await assertReturns("returns-hybrid", "fitted", MODELS_SHARES, { tolerance: 0.25 });
    const [first, again] = ["returns-hybrid", "returns-again"].map((name) => readRun(folder(name)).manifest);
    assert.deepEqual([again.digest, again.hybrid], [first.digest, first.hybrid]);
    const { fitted, local } = first.hybrid.predictions.find(({ question }) => question === "return?");
    assert.ok(fitted.brier < local.brier / 2);
  });

  await test.step("wallets, the shop's books and the tables agree on revenue after refunds", async () => {
    for (const name of ["returns", "returns-llm", "returns-hybrid"]) {
      const [{ returns, emptied, refunds, least, ...revenues }] = await query(
        folder(name),
        `SELECT (SELECT count(*) FROM events WHERE kind = 'return') AS returns,
          (SELECT count(*) FROM purchases WHERE quantity = 0) AS emptied,
          (SELECT sum(text::BIGINT) FROM events WHERE kind = 'return') AS refunds,
          (SELECT round(100 * sum(price)) FROM purchases WHERE quantity = 0) AS least,
          (SELECT round(sum(amount), 2) FROM purchases) AS paid,
          (SELECT round(sum(revenue), 2) FROM best_sellers) AS by_product,
          round(sum(revenue), 2) AS booked, round(sum(income) - arg_max(wallets, round), 2) AS spent FROM rounds`,
      );
      assert.ok(returns > 0 && emptied === returns && refunds >= least, name);
      assert.equal(new Set(Object.values(revenues)).size, 1, JSON.stringify(revenues));
    }
  });
});
