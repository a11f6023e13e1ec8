import assert from "node:assert/strict";
import { mean } from "simple-statistics";
import { coverage } from "../../../bench/coverage.ts";

// `deno task bench coverage` measures this closely. Here it has to catch an interval that is far too narrow.
Deno.test("intervals of repeated experiments mostly cover the effect that other seeds show", async () => {
  const rows = await coverage(12, 3, 24);
  assert.ok(rows.length >= 7);
  assert.ok(mean(rows.map(({ covered }) => covered)) >= 0.8, JSON.stringify(rows));
});
