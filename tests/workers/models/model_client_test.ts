import assert from "node:assert/strict";
import { retryAfterMs } from "../../../workers/models/failure.ts";
import { ServerAccess } from "../../../workers/models/server_access.ts";
import { modelSettings } from "../../../world/settings/model.ts";
import { failure, startModelServer } from "../../support/model_server.ts";
import { askMany, question, setUp } from "./fixture.ts";

const KEY = "sk-test-0123456789abcdef";
const environment = { OPENAI_API_KEY: KEY };
const refused = (message: RegExp) => ({ name: "InputError", message });

Deno.test("a server that rejects schemas is asked in JSON mode, and then in plain text", async () => {
  for (const format of ["json_object", undefined]) {
    await using run = await setUp({ refuseFormats: format ? ["json_schema"] : ["json_schema", "json_object"] });
    const gateway = await run.open({ model: { concurrency: 4 } });
    assert.ok(!(await askMany(gateway, 30)).includes(null));
    assert.equal(run.server.requests.at(-1)!.body.response_format?.type, format);
    assert.ok(run.server.stats.requests <= 30 + 2 * 4);
  }
});

Deno.test("a reasoning model gets the parameters that it takes, and room to think", async () => {
  await using run = await setUp({
    answer(body, usual) {
      const unsupported = ["max_tokens", "temperature", "reasoning_effort"].find((name) => name in body);
      if (unsupported) return failure(400, `Unsupported parameter: '${unsupported}'`);
      const done = body.max_completion_tokens > 1000;
      const choice = {
        message: { content: done ? JSON.stringify(usual) : "" },
        finish_reason: done ? "stop" : "length",
      };
      const details = {
        prompt_tokens_details: { cached_tokens: 40 },
        completion_tokens_details: { reasoning_tokens: 200 },
      };
      return Response.json({ choices: [choice], usage: { prompt_tokens: 100, completion_tokens: 250, ...details } });
    },
  });
  const prices = { input: 10, cached: 1, output: 100 };
  const gateway = await run.open({ model: { temperature: 0.5, reasoningEffort: "none", concurrency: 1, prices } });
  assert.ok(await gateway.ask(question(0)) && await gateway.ask(question(1)));
  const { calls, tokens, reasoningTokens, usd } = gateway.totals();
  assert.deepEqual([calls, tokens, reasoningTokens, Math.round(usd! * 1e6)], [3, 1050, 600, 3 * (600 + 40 + 25_000)]);
});

Deno.test("a wrong model, path or context size is named", async () => {
  await using run = await setUp({ models: ["small", "large"] });
  const ask = async (model: object) => await (await run.open({ model })).ask(question(0));
  await assert.rejects(ask({ name: "huge" }), refused(/"huge".*no such model/));
  await assert.rejects(ask({ name: undefined }), refused(/small, large.*--model/));
  await assert.rejects(ask({ baseUrl: new URL(run.server.baseUrl).origin }), refused(/ends in \/v1/));
  run.server.options.answer = () => failure(400, "This model's maximum context length is 4096 tokens");
  await assert.rejects(ask({ name: "small" }), refused(/does not fit its context/));
});

Deno.test("a server with one model needs no name", async () => {
  await using run = await setUp({ models: ["only"] });
  assert.ok(await (await run.open({ model: { name: undefined } })).ask(question(0)));
});

Deno.test("an answer that stalls halfway times out", async () => {
  const stalled = () => new ReadableStream({ start: (stream) => stream.enqueue(new TextEncoder().encode("{")) });
  await using run = await setUp();
  run.server.options.answer = () =>
    run.server.stats.requests === 1 ? new Response(stalled(), { headers: { "content-type": "application/json" } }) : {};
  assert.ok(await (await run.open({ model: { timeoutSeconds: 0.3 } })).ask(question(0)));
});

Deno.test("a wait is read in milliseconds, seconds or as a date", () => {
  const waitMs = (headers: HeadersInit) => retryAfterMs({ headers: new Headers(headers) } as never);
  assert.deepEqual([waitMs({ "retry-after-ms": "25" }), waitMs({ "retry-after": "2" }), waitMs({})], [25, 2000, 0]);
  assert.equal(waitMs({ "retry-after": "0" }), 0);
  assert.ok(waitMs({ "retry-after": new Date(Date.now() + 60_000).toUTCString() }) > 50_000);
});

Deno.test("a local server gets the key only if the user named it and it demands one", async () => {
  await using run = await setUp();
  const userBaseUrl = run.server.baseUrl;
  const sawKey = () => run.server.requests.some(({ headers }) => [...headers.values()].join().includes(KEY));
  await (await run.open({ environment, userBaseUrl })).ask(question(0));
  run.server.options.key = KEY;
  await assert.rejects((await run.open({ environment })).ask(question(1)), refused(/only a file names.*--base-url/));
  await assert.rejects((await run.open({ userBaseUrl })).ask(question(1)), refused(/set OPENAI_API_KEY/));
  assert.ok(!sawKey());
  assert.ok(!(await askMany(await run.open({ environment, userBaseUrl }), 10)).includes(null));
  assert.ok(sawKey());
});

Deno.test("the key belongs to OpenAI, to OPENAI_BASE_URL, or to an https server that the user named", () => {
  const other = "https://models.example/v1";
  const paired = { ...environment, OPENAI_BASE_URL: other };
  assert.equal(new ServerAccess(undefined, undefined, environment).key, KEY);
  assert.equal(new ServerAccess(undefined, undefined, paired).key, KEY);
  assert.equal(new ServerAccess(other, other, environment).key, KEY);
  assert.equal(new ServerAccess(other, undefined, environment).key, undefined);
  assert.equal(new ServerAccess("https://api.openai.com.example/v1", other, environment).key, undefined);
  assert.throws(() => new ServerAccess(undefined, undefined, {}), refused(/set OPENAI_API_KEY/));
});

Deno.test("a key that the server echoes reaches no error and no file", async () => {
  await using run = await setUp({ answer: () => ({ reason: `I saw ${KEY}` }) });
  const open = () => run.open({ environment: { ...environment, OPENAI_BASE_URL: run.server.baseUrl } });
  assert.equal((await (await open()).ask(question(0)))?.reason, "I saw [key]");
  for (const status of [400, 401, 402, 404]) {
    run.server.options.answer = () => failure(status, `Bad header: Bearer ${KEY}`);
    await assert.rejects((await open()).ask(question(1)), (error) => !Deno.inspect(error).includes("0123456789"));
  }
  assert.ok(!run.written().includes(KEY));
});

Deno.test("a redirect to another server is not followed", async () => {
  await using other = await startModelServer({ cheapTokens: true });
  await using run = await setUp({ answer: () => Response.redirect(`${other.baseUrl}/chat/completions`, 307) });
  await assert.rejects((await run.open()).ask(question(0)), refused(/307/));
  assert.equal(other.stats.requests, 0);
});

Deno.test("an address that holds a secret is refused without quoting it", () => {
  for (const baseUrl of [`http://me:${KEY}@localhost/v1`, `http://localhost/v1?key=${KEY}`, "localhost:8080"]) {
    const { error } = modelSettings.safeParse({ baseUrl });
    assert.ok(error && !error.message.includes(KEY));
    const fromEnvironment = () => new ServerAccess(undefined, undefined, { OPENAI_BASE_URL: baseUrl });
    assert.throws(fromEnvironment, (error: Error) => error.name === "InputError" && !error.message.includes(KEY));
  }
});

Deno.test("an answer that comes in parts is read past its thinking", async () => {
  const answer = { reason: "Cheap", action: "A", importance: 3 };
  const content = [{ type: "thinking", thinking: "Hmm" }, { type: "text", text: JSON.stringify(answer) }];
  await using run = await setUp({ answer: () => Response.json({ choices: [{ message: { content } }] }) });
  assert.deepEqual(await (await run.open()).ask(question(0)), answer);
});

Deno.test("a failure that comes with status 200 is named, and a spent quota is not retried", async () => {
  await using run = await setUp({ answer: () => Response.json({ error: { code: 402, message: "No credits" } }) });
  await assert.rejects((await run.open()).ask(question(0)), { name: "StopError", message: /quota.*No credits/ });
  assert.equal(run.server.stats.requests, 1);
  run.server.options.answer = () => Response.json({ error: { message: "Provider down" } });
  await assert.rejects((await run.open({ model: { outageSeconds: 0.01 } })).ask(question(0)), /Provider down/);
});

Deno.test("a slow server, endless thinking and a redirect each name the setting that mends them", async () => {
  await using run = await setUp({ latencyMs: 200 });
  const hasty = await run.open({ model: { timeoutSeconds: 0.02, outageSeconds: 0.01 } });
  await assert.rejects(hasty.ask(question(0)), /model\.timeoutSeconds/);
  Object.assign(run.server.options, { latencyMs: 0, malformed: "cutOff" });
  await assert.rejects(askMany(await run.open(), 20), /model\.reasoningTokens/);
  run.server.options.answer = () => Response.redirect(`${run.server.baseUrl}/moved`, 308);
  await assert.rejects((await run.open()).ask(question(99)), refused(/redirects.*--base-url/));
});
