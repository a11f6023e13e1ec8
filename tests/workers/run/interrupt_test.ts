import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { modelFolder } from "../../../workers/store/cache.ts";
import { sandbox, spawnCommand } from "../../support/runs.ts";

function productsFile(box, count, name) {
  const rows = Array.from({ length: count }, (_, index) => `${name}-${index},Steel jug number ${index},9.99\n`);
  return box.write("products.csv", `product_id,title,price\n${rows.join("")}`);
}

Deno.test("Ctrl-C stops the first embedding", async () => {
  using box = sandbox();
  const env = { LMAGENT_CACHE: box.path("cache"), LMAGENT_MODELS: modelFolder() };
  const child = spawnCommand(["simulate", "--products", productsFile(box, 5000, "p"), "--out", box.path("run")], env);
  let said = "";
  for await (const text of child.stderr.pipeThrough(new TextDecoderStream())) {
    if (!said.includes("Embedding") && (said + text).includes("Embedding")) child.kill("SIGINT");
    said += text;
  }
  await child.stdout.cancel();
  assert.equal((await child.status).code, 3);
  assert.match(said, /error: Embedding was stopped/);
  assert.ok(!existsSync(box.path("run")));
});

Deno.test("a signal stops the calibration", async () => {
  using box = sandbox();
  const controller = new AbortController();
  const onProgress = (task) => task === "Calibrating" && setTimeout(() => controller.abort());
  // New ids keep an earlier fit from being found in the cache.
  const products = productsFile(box, 20, crypto.randomUUID());
  await assert.rejects(box.run({ products }, { signal: controller.signal, onProgress }), { name: "StopError" });
});
