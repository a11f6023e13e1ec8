import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { queryApart } from "../../analysis/tables/query_apart.ts";
import { InputError, openRun } from "../../mod.ts";
import { command, MAIN, sandbox } from "../support/runs.ts";

const SMALL = { agents: 50, rounds: 1 };
const LIMITS = { rows: 10_000, seconds: 60, resultMegabytes: 20, memoryMegabytes: 500 };
const refusal = (pattern) => (error) => error instanceof InputError && pattern.test(error.message);
const ignore = Deno.build.os !== "linux";

/** Runs a line of shell in which `$QUERY` is the query command, with a heap of 100 MB and a minute. */
function shell(line, folder, sql) {
  const QUERY = `${Deno.execPath()} run -A --quiet --v8-flags=--max-old-space-size=100 ${MAIN} query ${folder}`;
  const env = { ...Deno.env.toObject(), QUERY, SQL: sql, NO_COLOR: "1" };
  return spawnSync("bash", ["-o", "pipefail", "-c", line], { env, encoding: "utf8", timeout: 60_000 });
}

Deno.test("--csv and --json print a result without end, as far as it is read", { ignore }, async () => {
  using box = sandbox();
  const { folder } = await box.run(SMALL);
  const endless = "SELECT repeat('x', 1000) || range AS text FROM range(1000000000000)";
  for (const flag of ["--csv", "--json"]) {
    const { status, stdout, stderr } = shell(`$QUERY "$SQL" ${flag} | head -c 150000000 | wc -c`, folder, endless);
    assert.deepEqual([status, stdout.trim(), stderr], [0, "150000000", ""]);
  }
});

Deno.test("a result of many batches, or of no rows, is one CSV table or one JSON array", async () => {
  using box = sandbox();
  const { folder } = await box.run(SMALL);
  for (const count of [0, 40_000]) {
    const sql = `SELECT range AS n, DATE '2024-02-29' AS day FROM range(${count})`;
    const rows = Array.from({ length: count }, (_, n) => ({ n, day: "2024-02-29" }));
    assert.deepEqual(JSON.parse((await command(["query", folder, sql, "--json"])).stdout), rows);
    const lines = rows.map(({ n, day }) => `${n},${day}\n`).join("");
    assert.equal((await command(["query", folder, sql, "--csv"])).stdout, `n,day\n${lines}`);
  }
});

Deno.test("a terminal gets no escape code, a pipe gets the text, and a full disk one line", { ignore }, async () => {
  using box = sandbox();
  const { folder } = await box.run(SMALL);
  const sql = "SELECT 'a' || chr(27) || '[2J' || chr(155) || 'b' AS text";
  assert.equal(shell(`script -qec '$QUERY "$SQL" --csv' /dev/null`, folder, sql).stdout, "text\r\na [2J b\r\n");
  assert.equal(shell('$QUERY "$SQL" --csv', folder, sql).stdout, "text\na\x1b[2J\x9bb\n");
  const { status, stderr } = shell('$QUERY "$SQL" --csv >/dev/full', folder, sql);
  assert.equal(status, 3);
  assert.match(stderr, /^error: The disk is full[^\n]*\n$/);
  assert.match(shell("${QUERY% query *} settings >/dev/full", folder).stderr, /^error: The disk is full[^\n]*\n$/);
});

Deno.test("a result too large to hold is refused, and can be streamed between other queries", async () => {
  using box = sandbox();
  using tables = await openRun((await box.run(SMALL)).folder, { resultMegabytes: 1 });
  const sql = "SELECT [repeat('x', 1000)] AS texts FROM range(3000)";
  await assert.rejects(tables.query(sql), refusal(/over 1 MB/));
  let rows = 0;
  for await (const batch of tables.stream(sql)) {
    rows += batch.rows.length;
    assert.deepEqual(await tables.query("SELECT count(*) AS n FROM agents"), [{ n: 50 }]);
  }
  assert.equal(rows, 3000);
  const late = "SELECT if(range = 2000000, error('late'), 1) FROM range(2000001) WHERE range % 100 = 0";
  await assert.rejects(Array.fromAsync(tables.stream(late)), refusal(/late/));
});

Deno.test("someone else's query keeps to its rows, bytes, memory and time", async () => {
  using box = sandbox();
  const { folder } = await box.run(SMALL);
  const ask = (sql, limits) => queryApart(folder, sql, { ...LIMITS, ...limits });
  assert.deepEqual(await ask("SELECT agent_id FROM agents ORDER BY 1", { rows: 1 }), {
    columns: ["agent_id"],
    rows: [{ agent_id: 0 }],
    cut: true,
  });
  assert.equal((await ask("SELECT repeat('é', 1000) FROM range(5000)")).rows.length, 5000);
  await assert.rejects(ask("SELECT repeat('x', 20000) FROM range(10000)"), refusal(/result is over 20 MB/));
  await assert.rejects(ask("SELECT repeat('x', 2000000000)"), refusal(/over 500 MB of memory/));
  await assert.rejects(ask("SELECT list(range::INT) FROM range(15000000)"), refusal(/memory|over 20 MB/i));
  await assert.rejects(ask("SELECT sum(hash(range)) FROM range(1e15::BIGINT)", { seconds: 0.5 }), refusal(/0.5 s/));
  await assert.rejects(ask("COPY agents TO 'copy.csv'"), refusal(/SELECT|Permission/));
});
