import assert from "node:assert/strict";
import { DuckDBInstance } from "@duckdb/node-api";
import * as fc from "fast-check";
import { flagColumn, integerColumn, listColumn, numberColumn, textColumn } from "../../../workers/store/columns.ts";
import { encodeParquet } from "../../../workers/store/parquet.ts";
import { sandbox } from "../../support/runs.ts";

const connection = await (await DuckDBInstance.create()).connect();

async function readBack(path, table) {
  Deno.writeFileSync(path, encodeParquet(table));
  return (await connection.runAndReadAll("FROM read_parquet($path)", { path })).getRowObjectsJS();
}

Deno.test("DuckDB reads back every kind of column, with nulls, empty lists and no rows", async () => {
  using box = sandbox();
  const text = fc.string({ unit: "grapheme", minLength: 1 });
  const row = fc.record({
    whole: fc.integer(),
    maybe: fc.option(fc.nat()),
    number: fc.option(fc.double({ noNaN: true })),
    flag: fc.boolean(),
    text: fc.option(text),
    list: fc.array(text),
  }, { noNullPrototype: true });
  await fc.assert(
    fc.asyncProperty(fc.array(row, { maxLength: 40, size: "max" }), async (rows) => {
      const table = {
        whole: integerColumn(rows, ({ whole }) => whole),
        maybe: { ...integerColumn(rows, ({ maybe }) => maybe ?? -1), nullable: true },
        number: numberColumn(rows, ({ number }) => number),
        flag: flagColumn(rows, ({ flag }) => flag),
        text: textColumn(rows, ({ text }) => text ?? ""),
        list: listColumn(rows, ({ list }) => list),
      };
      assert.deepEqual(await readBack(box.path(), table), rows);
    }),
    { seed: 1, numRuns: 40, examples: [[[]]] },
  );
});

Deno.test("dictionaries on either side of each index width are read back", async () => {
  using box = sandbox();
  for (const size of [256, 257, 65_536, 65_537]) {
    const texts = Array.from({ length: size }, (_, index) => `t${index}`);
    const rows = await readBack(box.path(), { text: textColumn(texts, (text) => text) });
    assert.deepEqual(rows.map(({ text }) => text), texts);
  }
});
