import assert from "node:assert/strict";
import { cpSync, mkdirSync, readdirSync, rmdirSync } from "node:fs";
import { join } from "node:path";
import { openRun, query } from "../../../mod.ts";
import { resumeRun } from "../../../workers/run/run.ts";
import { sandbox } from "../../support/runs.ts";

const TABLES = ["events", "purchases", "rounds", "model_calls"];

Deno.test("a long run ends with few parts and the same rows, also for a reader that came earlier", async () => {
  using box = sandbox();
  const loose = box.path();
  const before = {};
  let early, unused;
  const { folder } = await box.run({ agents: 101, rounds: 100 }, {
    async beforeRound({ folder, round }) {
      if (round !== 99) return;
      cpSync(folder, loose, { recursive: true });
      [early, unused] = [await openRun(folder), await openRun(folder, { sandboxed: true })];
      for (const table of TABLES) before[table] = await early.query(`FROM ${table}`);
    },
  });
  for (const table of TABLES) {
    assert.deepEqual(readdirSync(join(folder, table)), ["round-00000-to-round-00100.parquet"]);
    assert.deepEqual(await early.query(`FROM ${table}`), before[table]);
    assert.deepEqual(await unused.query(`FROM ${table}`), before[table]);
  }
  early.close();
  unused.close();

  // As if a kill had come between the merge and the removal of what was merged.
  cpSync(join(loose, "purchases"), join(folder, "purchases"), { recursive: true });
  const { purchases } = await resumeRun(folder, { changes: { rounds: 101 }, pool: box.pool });
  assert.deepEqual(
    await query(
      folder,
      `SELECT count(*) AS n FROM purchases UNION ALL SELECT count(*) FROM '${folder}/purchases/*.parquet'`,
    ),
    [{ n: purchases }, { n: purchases }],
  );
});

Deno.test("a merge that is cut short gives no reader a row twice, and resuming finishes it", async () => {
  using box = sandbox();
  const folder = box.path();
  // A folder under a part's name cannot be removed, which stops the merge with its rows in two places.
  const obstacle = join(folder, "events", "round-99999.parquet");
  await assert.rejects(box.run({ agents: 101, rounds: 100 }, {
    out: folder,
    beforeRound: ({ round }) => void (round === 99 && mkdirSync(obstacle)),
  }));
  rmdirSync(obstacle);
  const count = (from) => query(folder, `SELECT count(*) AS n FROM ${from}`);
  const [whole, files] = [await count("purchases"), `'${folder}/purchases/*.parquet'`];
  assert.ok(readdirSync(join(folder, "purchases")).length > 200);
  await assert.rejects(count(files), /merge-unfinished/);
  await resumeRun(folder, { pool: box.pool });
  assert.deepEqual(await count(files), whole);
});
