import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { askMany, question, setUp } from "../workers/models/fixture.ts";
import { startLlamaServer } from "./llama_server.ts";

function paintedProducts(folder: string, colours: string[]) {
  return colours.map((id) => {
    const image = join(folder, `${id}.svg`);
    const shape = `<circle cx="128" cy="128" r="110" fill="${id}"/>`;
    writeFileSync(image, `<svg xmlns="http://www.w3.org/2000/svg" width="256" height="256">${shape}</svg>`);
    return { id, image };
  });
}

Deno.test("a real text model answers validly, and says so when it cannot see or a prompt is too long", async () => {
  await using llama = await startLlamaServer("text", { contextTokens: 512 });
  await using run = await setUp();
  const settings = {
    model: { baseUrl: llama.baseUrl, name: undefined },
    products: paintedProducts(run.folder, ["red"]),
  };
  const gateway = await run.open(settings);
  assert.ok(!(await askMany(gateway, 8)).includes(null));
  assert.ok(gateway.totals().inputTokens > 8 * 40 && gateway.totals().outputTokens > 8 * 10);
  await assert.rejects(gateway.ask(question(0, { user: ["Look: ", { picture: 0 }] })), {
    name: "InputError",
    message: /cannot see pictures.*mind\.images=false/,
  });
  await assert.rejects((await run.open(settings)).ask(question(0, { user: ["a mug, ".repeat(500)] })), {
    name: "InputError",
    message: /does not fit its context/,
  });
});

Deno.test("a real vision model sees each product's own picture", async () => {
  await using llama = await startLlamaServer("vision");
  await using run = await setUp();
  const colours = ["red", "blue"];
  const model = { baseUrl: llama.baseUrl, temperature: 0 };
  const gateway = await run.open({ model, products: paintedProducts(run.folder, colours) });
  const fields = { colour: { type: "choice" as const, options: ["green", ...colours] } };
  const answers = await Promise.all(
    colours.map((_, picture) =>
      gateway.ask(question(0, { user: [{ picture }, "What colour is the circle?"], fields }))
    ),
  );
  assert.deepEqual(answers, colours.map((colour) => ({ colour })));
});
