import assert from "node:assert/strict";
import { rememberLast } from "../../world/remember_last.ts";

Deno.test("a result is made again only when an argument is another object", () => {
  const joined = rememberLast((left, right) => [...left, ...right]);
  const [one, two] = [[1], [2]];
  assert.equal(joined(one, two), joined(one, two));
  assert.deepEqual([joined(one, [3]), joined([4], two), joined(one, two)], [[1, 3], [4, 2], [1, 2]]);
});
