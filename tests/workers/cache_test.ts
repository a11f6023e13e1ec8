import assert from "node:assert/strict";
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { mkdtempDisposable } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import * as fc from "fast-check";
import { cached } from "../../workers/store/cache.ts";
import { VectorCache } from "../../workers/store/vector_cache.ts";

const temporaryFolder = () => mkdtempDisposable(join(tmpdir(), "lmagent-cache-"));
const neverMade = () => assert.fail("made again");

function readAll(cache, texts) {
  const found = new Map();
  cache.read(texts, (text, vector) => found.set(text, [...vector]));
  cache.close();
  return found;
}

Deno.test("a cached value comes back equal, each typed array in memory of its own", async () => {
  await using folder = await temporaryFolder();
  const value = {
    odd: "x",
    flags: Uint8Array.of(1, 0, 1),
    floats: Float32Array.of(9, 0.1, NaN, -0).subarray(1),
    nested: [{ days: Float64Array.of(1 / 3), ids: Int32Array.of(-1), none: new Int32Array() }, null, 0.1, Infinity],
    map: new Map([["a", 1]]),
  };
  await cached("kind", ["key"], () => value, folder.path);
  const again = await cached("kind", ["key"], neverMade, folder.path);
  assert.deepEqual(again, value);
  for (const array of [again.flags, again.floats, again.nested[0].days]) {
    assert.equal(array.buffer.byteLength, array.byteLength);
  }
});

Deno.test("keys that differ in kind, content or division have entries of their own", async () => {
  await using folder = await temporaryFolder();
  const numbers = Int32Array.of(1, 2);
  const keys = [["a", "ab", "c"], ["b", "ab", "c"], ["a", "a", "bc"], ["a", numbers], ["a", numbers.subarray(1)]];
  for (const [index, [kind, ...parts]] of keys.entries()) {
    assert.equal(await cached(kind, parts, () => index, folder.path), index);
  }
});

Deno.test("an entry that is cut short or has a changed byte is made again", async () => {
  await using folder = await temporaryFolder();
  const make = () => Float32Array.of(1, 2, 3);
  await cached("kind", [], make, folder.path);
  const path = join(folder.path, "kind", readdirSync(join(folder.path, "kind"))[0]);
  const intact = readFileSync(path);
  for (let place = 0; place < intact.length; place++) {
    for (const damaged of [intact.subarray(0, place), intact.with(place, intact[place] ^ 1)]) {
      writeFileSync(path, damaged);
      assert.deepEqual(await cached("kind", [], make, folder.path), make());
    }
  }
});

Deno.test("writers that race leave one whole entry", async () => {
  await using folder = await temporaryFolder();
  const make = () => new Float32Array(100_000).fill(7);
  await Promise.all(Array.from({ length: 8 }, () => cached("kind", [], make, folder.path)));
  assert.equal(readdirSync(join(folder.path, "kind")).length, 1);
  assert.deepEqual(await cached("kind", [], neverMade, folder.path), make());
});

Deno.test("a cache folder that cannot be made is named, with the way out", async () => {
  await using folder = await temporaryFolder();
  const file = join(folder.path, "file");
  writeFileSync(file, "");
  await assert.rejects(cached("kind", [], () => 1, file), { name: "InputError", message: /file.*LMAGENT_CACHE/ });
});

Deno.test("any text finds its own vector and no other", async () => {
  await using folder = await temporaryFolder();
  const [random] = await fc.sample(fc.array(fc.string({ unit: "binary" }), { minLength: 200 }), {
    seed: 1,
    numRuns: 1,
  });
  const texts = [...new Set(["", "1", "01", "1.0", "a", "A", "a\0b", "a\0c", "it's", ...random])];
  const cache = new VectorCache(folder.path, "model");
  cache.write(texts, texts.map((_, index) => Float32Array.of(index, 0.5)));
  cache.close();
  assert.deepEqual(readAll(cache, [...texts, "unknown"]), new Map(texts.map((text, index) => [text, [index, 0.5]])));
});

Deno.test("a damaged vector file is started afresh", async () => {
  await using folder = await temporaryFolder();
  const path = join(folder.path, "model.sqlite");
  const cache = new VectorCache(folder.path, "model");
  for (const damage of [(bytes) => bytes.fill(7), (bytes) => bytes.subarray(0, bytes.length / 2)]) {
    cache.write(["a"], [Float32Array.of(1)]);
    assert.equal(readAll(cache, ["a"]).size, 1);
    writeFileSync(path, damage(readFileSync(path)));
    assert.equal(readAll(cache, ["a"]).size, 0);
  }
});

Deno.test("processes that write vectors at once lose none", async () => {
  await using folder = await temporaryFolder();
  const script = `
    import { VectorCache } from "${import.meta.resolve("../../workers/store/vector_cache.ts")}";
    const cache = new VectorCache(Deno.args[0], "model");
    for (let index = 0; index < 30; index++) cache.write([Deno.args[1] + index, "shared"], Array(2).fill(Float32Array.of(1)));`;
  const names = ["a", "b", "c"];
  await Promise.all(
    names.map((name) =>
      new Deno.Command(Deno.execPath(), { args: ["eval", script, folder.path, name], stderr: "inherit" }).output()
    ),
  );
  const texts = names.flatMap((name) => Array.from({ length: 30 }, (_, index) => name + index));
  assert.equal(readAll(new VectorCache(folder.path, "model"), texts).size, 90);
});

Deno.test("the cache holds no text, and loses the texts that version 0.1 left in it", async () => {
  await using folder = await temporaryFolder();
  const vectors = join(folder.path, "vectors");
  const cache = new VectorCache(vectors, "model");
  cache.write(["Mug, for dear Secret"], [Float32Array.of(1)]);
  cache.close();
  writeFileSync(join(vectors, "Xenova-all-MiniLM-L6-v2-128.sqlite"), "Jug, for dear Secret");
  await cached("kind", ["Secret"], () => 1, folder.path);
  const holdsText = ({ name }) => readFileSync(join(vectors, name)).includes("Secret");
  assert.deepEqual([...Deno.readDirSync(vectors)].map(holdsText), [false]);
});

Deno.test("each cache keeps to its limit: what was used longest ago goes, and nobody else's file", async () => {
  await using folder = await temporaryFolder();
  const script = `
    import { cached } from "${import.meta.resolve("../../workers/store/cache.ts")}";
    import { VectorCache } from "${import.meta.resolve("../../workers/store/vector_cache.ts")}";
    const vectors = new VectorCache(Deno.args[0], "model");
    for (let index = 0; index < 60; index++) {
      await cached("pictures", ["often"], () => index, Deno.args[0]);
      await cached("pictures", [String(index)], () => new Uint8Array(50_000), Deno.args[0]);
      vectors.write(Array.from({ length: 40 }, (_, row) => index + " " + row), Array(40).fill(new Float32Array(384)));
    }`;
  const pictures = join(folder.path, "pictures");
  Deno.mkdirSync(pictures);
  writeFileSync(join(pictures, "mine.cbor"), "");
  const options = { args: ["eval", script, folder.path], env: { LMAGENT_CACHE_MB: "1" }, stderr: "inherit" };
  await new Deno.Command(Deno.execPath(), options).output();
  const bytes = readdirSync(pictures).reduce((sum, name) => sum + Deno.statSync(join(pictures, name)).size, 0);
  assert.ok(bytes > 500_000 && bytes <= 1e6, `${bytes} bytes`);
  assert.ok(readdirSync(pictures).includes("mine.cbor"));
  assert.equal(await cached("pictures", ["often"], neverMade, folder.path), 0);
  assert.ok(Deno.statSync(join(folder.path, "model.sqlite")).size < 1.2e6);
  assert.deepEqual([...readAll(new VectorCache(folder.path, "model"), ["0 0", "59 0"]).keys()], ["59 0"]);
});
