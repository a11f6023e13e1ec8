// Each server here imitates what a provider's documents or clients describe. None of the providers is called.
import assert from "node:assert/strict";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { retryAfterMs } from "../../../workers/models/failure.ts";
import { modelSettings } from "../../../world/settings/model.ts";
import { failure, picturesOf, textOf } from "../../support/model_server.ts";
import { askMany, question, setUp } from "./fixture.ts";

const stopped = (message: RegExp) => ({ name: "StopError", message });
const refused = (message: RegExp) => ({ name: "InputError", message });
const USAGE = { prompt_tokens: 50, completion_tokens: 5 };
const PICTURES = fileURLToPath(new URL("../../../world/import/built_in/pictures", import.meta.url));
const products = [...Deno.readDirSync(PICTURES)].slice(0, 6).map(({ name }) => ({
  id: name,
  image: join(PICTURES, name),
}));

const completion = (message: object, rest = {}, choice = {}) =>
  Response.json({ choices: [{ message, finish_reason: "stop", ...choice }], usage: USAGE, ...rest });
const isAbout = (agent: number, body: unknown) => textOf(body).includes(`shopper ${agent}.`);
const page = (pictures: number) => ({
  user: ["You are Ada. ", ...products.slice(0, pictures).flatMap((_, picture) => [`Product ${picture}`, { picture }])],
});

Deno.test("OpenRouter: a failure inside `choices` is an outage, and not the model's fault", async () => {
  for (const choice of [{ error: { code: 502, message: "Provider disconnected" } }, { finish_reason: "error" }]) {
    await using run = await setUp();
    const broken = () => completion({ content: '{"reason": "I' }, {}, choice);
    run.server.options.answer = () => run.server.stats.requests <= 15 ? broken() : undefined;
    const gateway = await run.open();
    assert.ok(!(await askMany(gateway, 5)).includes(null));
    assert.deepEqual(gateway.takeCalls().map(({ attempts }) => attempts), [1, 1, 1, 1, 1]);
    assert.equal(gateway.totals().tokens, run.server.stats.tokens + 15 * 55);
    run.server.options.answer = broken;
    await assert.rejects(
      (await run.open({ model: { outageSeconds: 0.01 } })).ask(question(9)),
      stopped(/keeps failing/),
    );
  }
});

Deno.test("OpenRouter: a 403 for one flagged prompt is that question's fallback, and not a bad key", async () => {
  const flagged = { code: 403, message: 'x/y requires moderation on Z. Your input was flagged for "harassment"' };
  await using run = await setUp({
    answer: (body) => isAbout(1, body) ? Response.json({ error: flagged }, { status: 403 }) : undefined,
  });
  assert.deepEqual((await askMany(await run.open(), 3)).map(Boolean), [true, false, true]);
  run.server.options.answer = () => failure(403, "Forbidden");
  await assert.rejects((await run.open()).ask(question(9)), refused(/key/));
});

Deno.test("Groq: an invalid or cut-off generation is asked for again, and counts as billed", async () => {
  for (const generation of ['{"reason": "I', "max completion tokens reached before generating a valid document"]) {
    await using run = await setUp();
    const message = "Failed to generate JSON. Please adjust your prompt. See 'failed_generation' for more details.";
    const error = {
      message,
      type: "invalid_request_error",
      code: "json_validate_failed",
      failed_generation: generation,
    };
    run.server.options.answer = () =>
      run.server.stats.requests === 2 ? Response.json({ error }, { status: 400 }) : undefined;
    const gateway = await run.open({ model: { concurrency: 1 } });
    assert.ok(!(await askMany(gateway, 3)).includes(null));
    assert.equal(gateway.totals().calls, 4);
    assert.ok(gateway.totals().tokens > run.server.stats.tokens);
    const { response_format, max_tokens } = run.server.requests.at(-1)!.body;
    assert.deepEqual([response_format.type, max_tokens > 4000], ["json_schema", generation.startsWith("max")]);
  }
});

Deno.test("Groq: a page with more pictures than the model takes goes with none, and that is said", async () => {
  const tooMany = () => failure(400, "Too many images provided.  This model supports up to 5 images");
  await using run = await setUp({ answer: (body) => picturesOf(body).length > 5 ? tooMany() : undefined });
  const gateway = await run.open({ products });
  for (const [agent, pictures] of [6, 6, 1].entries()) assert.ok(await gateway.ask(question(agent, page(pictures))));
  assert.deepEqual(run.server.requests.map(({ body }) => picturesOf(body).length), [6, 0, 0, 1]);
  assert.match(textOf(run.server.requests[1].body), /You are Ada.*Product 5/);
  assert.deepEqual(gateway.takeCalls().map(({ missingPictures }) => missingPictures), [6, 6, 0]);
  assert.match(run.warnings.join(), /too many pictures .* text alone/);
});

Deno.test("Groq: a text model that wants a string is named as one that cannot see", async () => {
  await using run = await setUp({ answer: () => failure(400, "messages[1].content must be a string") });
  await assert.rejects((await run.open({ products })).ask(question(0, page(1))), refused(/mind\.images=false/));
  assert.equal(run.server.stats.requests, 1);
});

Deno.test("Anthropic: a spent balance stops the run at once, resumably", async () => {
  await using run = await setUp({ answer: () => failure(400, "Your credit balance is too low to access the API.") });
  await assert.rejects((await run.open()).ask(question(0)), stopped(/quota.*add credit/));
  assert.equal(run.server.stats.requests, 1);
});

Deno.test("Gemini: the wait after a 429 is read from the body, which is a list", async () => {
  const errorOf = (retryDelay: string) => ({
    code: 429,
    message: "You exceeded your current quota, please check your plan and billing details.",
    status: "RESOURCE_EXHAUSTED",
    details: [{ "@type": "type.googleapis.com/google.rpc.RetryInfo", retryDelay }],
  });
  const limited = (delay: string) => Response.json([{ error: errorOf(delay) }], { status: 429 });
  assert.equal(retryAfterMs({ headers: new Headers(), error: errorOf("1.5s") } as never), 1500);
  await using run = await setUp();
  run.server.options.answer = () => run.server.stats.requests === 1 ? limited("0.01s") : undefined;
  assert.ok(await (await run.open()).ask(question(0)));
  run.server.options.answer = () => limited("3600s");
  await assert.rejects((await run.open()).ask(question(1)), stopped(/wait of 60 minutes.*exceeded your current quota/));
});

Deno.test("Azure: a schema without bounds is still strict, and the bounds are checked here", async () => {
  await using run = await setUp({
    answer(body) {
      const [keyword] = /maxLength|minimum|maximum/.exec(JSON.stringify(body.response_format)) ?? [];
      if (keyword) return failure(400, `Invalid schema for response_format 'answer': '${keyword}' is not permitted.`);
      return { reason: "long ".repeat(100), importance: textOf(body).includes("must be 1-10") ? 10 : 11 };
    },
  });
  const { reason, importance } = (await (await run.open()).ask(question(0)))!;
  assert.deepEqual([String(reason).length <= 120, importance], [true, 10]);
  assert.deepEqual(run.server.requests.map(({ body }) => body.response_format.json_schema.strict), [true, true, true]);
});

Deno.test("OpenAI: a 400 for the output limit gives the model room to think, and counts as billed", async () => {
  const reached = "Could not finish the message because max_tokens or model output limit was reached.";
  await using run = await setUp({ answer: (body) => body.max_tokens < 1000 ? failure(400, reached) : undefined });
  const gateway = await run.open();
  assert.ok(await gateway.ask(question(0)));
  assert.equal(gateway.totals().calls, 2);
  assert.ok(gateway.totals().tokens > run.server.stats.tokens + run.server.requests[0].body.max_tokens);
});

Deno.test("OpenAI: extra fields reach every request, and like questions share one schema", async () => {
  await using run = await setUp();
  await askMany(await run.open({ model: { extra: { service_tier: "flex" } } }), 5);
  const sent = run.server.requests.map(({ body }) => JSON.stringify([body.service_tier, body.response_format]));
  assert.equal(new Set(sent).size, 1);
  assert.match(sent[0], /^\["flex",/);
  for (const name of ["n", "max_tokens", "model", "stream"]) {
    assert.deepEqual(modelSettings.safeParse({ extra: { [name]: 2 } }).error?.issues[0].path, ["extra", name]);
  }
});

/** Makes each part a message, keeps the system's and as many of the last as fit, and cuts what is still too long. */
function ollama(contextTokens: number) {
  return (body, usual) => {
    const tokensOf = ({ type, text }) => type === "text" ? text.split(/\s+/).length : 768;
    const [[system], parts] = body.messages.map(({ content }) =>
      (typeof content === "string" ? [{ type: "text", text: content }] : content).map(tokensOf)
    );
    const total = () => parts.reduce((sum, tokens) => sum + tokens, system);
    while (total() > contextTokens && parts.length > 1) parts.shift();
    const usage = { prompt_tokens: Math.min(contextTokens, total()), completion_tokens: 1 };
    return completion({ content: JSON.stringify(usual) }, { usage, system_fingerprint: "fp_ollama" });
  };
}

Deno.test("Ollama: a prompt that loses its front stops the run, and is asked again once there is room", async () => {
  for (const long of [page(6), { user: ["word ".repeat(4200)] }]) {
    await using run = await setUp({ answer: ollama(4096) });
    let gateway = await run.open({ products });
    assert.ok(await gateway.ask(question(0, page(4))));
    await assert.rejects(gateway.ask(question(1, long)), stopped(/drops the front.*OLLAMA_CONTEXT_LENGTH/));
    run.server.options.answer = ollama(16_384);
    gateway = await run.open({ products });
    assert.equal(gateway.totals().questions, 1);
    const before = run.server.stats.requests;
    for (let agent = 1; agent <= 5; agent++) assert.ok(await gateway.ask(question(agent, long)));
    assert.equal(run.server.stats.requests - before, 5 + 1);
  }
});

Deno.test("Ollama: a probe is reserved before it is sent", async () => {
  await using run = await setUp({ answer: ollama(4096) });
  const calls = [];
  const sharedBudget = { reserve() {}, settle: (most, billed) => void calls.push([most.tokens, billed.tokens]) };
  const gateway = await run.open({ sharedBudget });
  for (const words of [10, 1000]) {
    await gateway.ask(question(words, { user: ["a ".repeat(words).replaceAll("a", "word")] }));
  }
  assert.equal(run.server.stats.requests, 4);
  for (const [most, billed] of calls) assert.ok(billed <= most, `${billed} billed of ${most}`);
});

Deno.test("the cap holds from the first call where thinking lies outside the output limit", async () => {
  const usage = { prompt_tokens: 200, completion_tokens: 30, total_tokens: 3230 };
  await using run = await setUp({
    latencyMs: 20,
    answer: (_, usual) => completion({ content: JSON.stringify(usual) }, { usage }),
  });
  await assert.rejects(askMany(await run.open({ budget: { tokens: 8000 } }), 40), stopped(/budget/));
  assert.equal(run.server.stats.requests, 3);
});

Deno.test("an answer that is filed as thinking is read, unless the thinking was cut off", async () => {
  for (const field of ["reasoning", "reasoning_content"]) {
    let finish_reason = "stop";
    await using run = await setUp({
      answer: (_, usual) =>
        completion({ content: null, [field]: `So: ${JSON.stringify(usual)}` }, {}, { finish_reason }),
    });
    const gateway = await run.open();
    assert.ok(await gateway.ask(question(0)));
    finish_reason = "length";
    assert.equal(await gateway.ask(question(1)), null);
  }
});

Deno.test("a server whose JSON modes garble is asked in plain text, and one bad answer does not bring that on", async () => {
  const endless = () => completion({ content: " ".repeat(200) }, {}, { finish_reason: "length" });
  for (const garble of [() => '{"{"{": ', endless]) {
    await using run = await setUp({ answer: (body) => body.response_format ? garble() : undefined });
    const gateway = await run.open({ model: { concurrency: 4 } });
    assert.ok(!(await askMany(gateway, 40)).includes(null));
    assert.ok(run.server.stats.requests <= 40 + 3 * 4, `${run.server.stats.requests} requests`);
    assert.match(run.warnings.join(), /plain text/);
  }
  await using run = await setUp();
  run.server.options.answer = () => run.server.stats.requests === 1 ? "No." : undefined;
  await askMany(await run.open({ model: { concurrency: 1 } }), 5);
  assert.ok(run.server.requests.every(({ body }) => body.response_format));
});

Deno.test("a setting that the server rejects is dropped with one warning", async () => {
  const rejection = () => failure(400, "Unsupported parameter: 'reasoning_effort'");
  await using run = await setUp({ answer: (body) => body.reasoning_effort && rejection() });
  await askMany(await run.open({ model: { reasoningEffort: "low" } }), 5);
  assert.equal(run.warnings.length, 1);
  assert.match(run.warnings[0], /rejects model\.reasoningEffort.*default applies/);
});

Deno.test("a server that hangs is reported long before its calls time out", async () => {
  await using run = await setUp();
  const { promise: reported, resolve } = Promise.withResolvers<string>();
  run.server.options.answer = () => reported.then(() => ({}));
  assert.ok(await (await run.open({ model: { timeoutSeconds: 3.9 }, warn: resolve })).ask(question(0)));
  assert.match(await reported, /No answer from the model server at http.* for 1 s/);
});

Deno.test("an endless response is cut off and counted, and an absurd usage is not believed", async () => {
  const endless = () => new Response(new ReadableStream({ pull: (stream) => stream.enqueue(new Uint8Array(65_536)) }));
  await using run = await setUp({ answer: endless });
  let gateway = await run.open({ model: { outageSeconds: 0.001 } });
  await assert.rejects(gateway.ask(question(0)), stopped(/did not end/));
  assert.equal(gateway.ledger().lost.calls, run.server.stats.requests);

  const usage = { prompt_tokens: 1e30, completion_tokens: 1e30, total_tokens: 2e30 };
  run.server.options.answer = (_, usual) => completion({ content: JSON.stringify(usual) }, { usage });
  gateway = await run.open();
  assert.ok(await gateway.ask(question(0)));
  assert.ok(gateway.totals().tokens > 40 && gateway.totals().tokens < 200, `${gateway.totals().tokens} tokens`);
});
