import assert from "node:assert/strict";
import * as fc from "fast-check";
import { readAnswer } from "../../../workers/models/answer_format.ts";
import { question } from "./fixture.ts";

const { fields } = question(0);

Deno.test("whatever a model writes, an answer holds only what was offered", () => {
  const object = fc.record({
    reason: fc.oneof(fc.string({ unit: "binary", maxLength: 200, size: "max" }), fc.jsonValue()),
    action: fc.constantFrom("A", " b ", "C", "A or B", "", null, ["A"]),
    importance: fc.constantFrom(0, 1, "7", 10, 11, 2.5, "", null),
  });
  let valid = 0;
  const property = fc.property(fc.string(), object, (before, written) => {
    const { answer, problem } = readAnswer(before + JSON.stringify(written), fields);
    if (!answer) return assert.ok(problem);
    valid++;
    assert.ok(["A", "B"].includes(answer.action as string) && [1, 7, 10].includes(answer.importance as number));
    assert.ok(String(answer.reason).length <= 120 && String(answer.reason).isWellFormed());
  });
  fc.assert(property, { seed: 1, numRuns: 500 });
  assert.ok(valid > 10);
});

Deno.test("braces and tags in a text are text, and a draft inside thinking is no answer", () => {
  const answer = { reason: 'a "}" and </think>', action: "A", importance: 3 };
  assert.deepEqual(readAnswer(JSON.stringify(answer), fields).answer, answer);
  const draft = JSON.stringify({ ...answer, reason: "{cheap}" });
  assert.equal(readAnswer(`Here: ${draft}`, fields).answer?.reason, "{cheap}");
  assert.equal(readAnswer(`<think>Perhaps ${draft}, or`, fields).answer, undefined);
  assert.equal(readAnswer(`Perhaps ${draft}</think>No idea.`, fields).answer, undefined);
});

Deno.test("a query that the choice does not need may be null or absent, and a reason may not", () => {
  const browsing = { reason: fields.reason, action: fields.action, query: fields.reason };
  const read = (object) => readAnswer(JSON.stringify(object), browsing).answer;
  const answer = { reason: "Too dear", action: "leave", query: "" };
  assert.deepEqual([read({ ...answer, query: null }), read({ ...answer, query: undefined })], [answer, answer]);
  assert.equal(read({ ...answer, reason: undefined }), undefined);
});
