import assert from "node:assert/strict";
import { mkdirSync, mkdtempSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Embedder, EMBEDDING_DIMENSIONS } from "../../workers/models/embedder.ts";
import { dot } from "../../world/text/vectors.ts";

const rowOf = (vectors, row) => vectors.slice(row * EMBEDDING_DIMENSIONS, (row + 1) * EMBEDDING_DIMENSIONS);
const numbered = (count) => Array.from({ length: count }, (_, index) => `item ${index}`);

/** An embedder with no vectors yet. It shares the user's copy of the model. */
function coldEmbedder(signal) {
  const cache = mkdtempSync(join(tmpdir(), "lmagent-embedder-"));
  const embedder = new Embedder({ cache, signal });
  return {
    cache,
    embedder,
    [Symbol.dispose]() {
      embedder.close();
      rmSync(cache, { recursive: true });
    },
  };
}

/** An embedder whose copy of the model is unreadable, so that any attempt to load it fails without a download. */
function embedderWithoutModel(cache) {
  const models = join(cache, "models");
  const model = join(models, "Xenova", "all-MiniLM-L6-v2");
  mkdirSync(model, { recursive: true });
  for (const file of ["config.json", "tokenizer.json", "tokenizer_config.json"]) writeFileSync(join(model, file), "{");
  return new Embedder({ cache, models });
}

async function countNew(embedder, texts) {
  let count = 0;
  await embedder.embed(texts, (_done, total) => count = total);
  return count;
}

Deno.test("every text gets a unit vector, and like texts get close ones", async () => {
  using cold = coldEmbedder();
  const texts = ["red lipstick", "pink lip gloss", "steel hammer", "", "口紅", "cut \ud83d", "long ".repeat(50_000)];
  const vectors = await cold.embedder.embed(texts);
  const cosine = (left, right) => dot(rowOf(vectors, left), 0, rowOf(vectors, right), 0, EMBEDDING_DIMENSIONS);
  for (const row of texts.keys()) assert.ok(Math.abs(cosine(row, row) - 1) < 1e-5);
  assert.ok(cosine(0, 1) > cosine(0, 2) + 0.3);
  assert.equal(await countNew(cold.embedder, texts), 0);
});

Deno.test("a vector is the same to the bit alone, in company and from the cache", async () => {
  using together = coldEmbedder();
  using alone = coldEmbedder();
  const texts = [1, 2, 3, 7, 30, 200].flatMap((words) => ["red ", "saw ", "tea "].map((word) => word.repeat(words)));
  texts.push("", " ");
  const vectors = await together.embedder.embed([...texts, ...numbered(100)]);
  for (const [row, text] of texts.entries()) {
    assert.deepEqual(await alone.embedder.embed([text]), rowOf(vectors, row));
    assert.deepEqual(await together.embedder.embed([text]), rowOf(vectors, row));
  }
});

Deno.test("only new texts are embedded, once each, and a warm run needs no model", async () => {
  using cold = coldEmbedder();
  assert.equal(await countNew(cold.embedder, ["a", "b", "a"]), 2);
  assert.equal(await countNew(cold.embedder, ["a", "c", "b"]), 1);
  const warm = embedderWithoutModel(cold.cache);
  assert.deepEqual(await warm.embed(["c", "a", "c"]), await cold.embedder.embed(["c", "a", "c"]));
  warm.close();
});

Deno.test("many small calls at once each get their own vectors, and leave one file", async () => {
  using cold = coldEmbedder();
  const texts = numbered(300);
  const answers = await Promise.all(texts.map((text) => cold.embedder.embed([text, "shared"])));
  assert.equal(new Set(answers.map((answer) => rowOf(answer, 0).join())).size, texts.length);
  for (const [index, text] of texts.entries()) {
    assert.deepEqual(answers[index], await cold.embedder.embed([text, "shared"]));
  }
  assert.equal(readdirSync(join(cold.cache, "vectors")).length, 1);
});

Deno.test("a signal stops the embedding, which keeps the vectors that it finished", async () => {
  const controller = new AbortController();
  using cold = coldEmbedder(controller.signal);
  const texts = numbered(600);
  await assert.rejects(cold.embedder.embed(texts, (done) => done === 1 && controller.abort()), { name: "StopError" });
  await assert.rejects(cold.embedder.embed(["later"]), { name: "StopError" });
  const again = new Embedder({ cache: cold.cache });
  const left = await countNew(again, texts).finally(() => again.close());
  assert.ok(left > 0 && left < texts.length, `${left} left`);
});

Deno.test("a model that cannot be loaded stops the run with one line that says what to do", async () => {
  using cold = coldEmbedder();
  const embedder = embedderWithoutModel(cold.cache);
  await assert.rejects(embedder.embed(["a"]), { name: "StopError", message: /^Cannot load .*LMAGENT_MODELS.*$/ });
  embedder.close();
});

Deno.test("an Intel Mac is told that the runtime has no build, and not to check its connection", async () => {
  const script = `
    await import("sharp"); // It has a build there, but only this system's is installed.
    Object.defineProperties(process, { platform: { value: "darwin" }, arch: { value: "x64" } });
    globalThis.postMessage = ({ loadFailure }) => console.log(loadFailure);
    await import("${import.meta.resolve("../../workers/models/embedder_worker.ts")}");
    await self.onmessage({ data: { model: "none", modelFolder: "none", texts: [] } });`;
  const { stdout } = await new Deno.Command(Deno.execPath(), { args: ["eval", script] }).output();
  assert.match(new TextDecoder().decode(stdout), /^Cannot embed texts on this system \(darwin, x64\).*no build.*\n$/);
});
