import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import sharp from "sharp";
import { picturesOf } from "../../support/model_server.ts";
import { askMany, question, setUp } from "./fixture.ts";

const svg = (colour: string) =>
  `<svg xmlns="http://www.w3.org/2000/svg" width="800" height="400"><rect width="800" height="400" fill="${colour}"/></svg>`;

async function describe(url: string) {
  assert.match(url, /^data:image\/jpeg;base64,/);
  const { data, info } = await sharp(Buffer.from(url.split(",")[1], "base64")).raw().toBuffer({
    resolveWithObject: true,
  });
  return `${info.width}x${info.height} ${[...data.subarray(0, 3)].map((level) => Math.round(level / 255)).join("")}`;
}

function product(folder: string, id: string, content: string) {
  writeFileSync(join(folder, id), content);
  return { id, image: join(folder, id) };
}

Deno.test("each picture goes beside its product as a small JPEG, on white where it is transparent", async () => {
  await using run = await setUp();
  const products = [
    product(run.folder, "a", svg("red")),
    { id: "b", image: null },
    product(run.folder, "c", svg("none")),
  ];
  const gateway = await run.open({ products });
  await gateway.ask(question(0, { user: ["C", { picture: 2 }, "B", { picture: 1 }, "A", { picture: 0 }] }));
  const { content } = run.server.requests[0].body.messages[1];
  const seen = await Promise.all(
    content.slice(0, 4).map((part: { text?: string; image_url: { url: string } }) =>
      part.text ?? describe(part.image_url.url)
    ),
  );
  assert.deepEqual(seen, ["C", "256x128 111", "BA", "256x128 100"]);
  assert.deepEqual([gateway.totals().pictures, gateway.totals().missingPictures], [2, 0]);
});

Deno.test("a picture at an address is fetched once, through a passing failure, and a changed file is read anew", async () => {
  let fetches = 0;
  await using host = Deno.serve(
    { hostname: "127.0.0.1", port: 0, onListen() {} },
    () => new Response(svg("blue"), { status: ++fetches === 1 ? 503 : 200 }),
  );
  await using run = await setUp();
  for (const [round, colour] of ["red", "lime"].entries()) {
    const products = [
      { id: "a", image: `http://127.0.0.1:${host.addr.port}/a` },
      product(run.folder, "b", svg(colour)),
    ];
    const gateway = await run.open({ products });
    await Promise.all(
      [0, 1].map((agent) => gateway.ask(question(agent, { round, user: [{ picture: 0 }, { picture: 1 }] }))),
    );
    const seen = await Promise.all(picturesOf(run.server.requests.at(-1)!.body).map(describe));
    assert.deepEqual(seen, ["256x128 001", round ? "256x128 010" : "256x128 100"]);
  }
  assert.equal(fetches, 2);
});

Deno.test("an unreadable picture is reported once and counted, and replay needs no pictures", async () => {
  await using host = Deno.serve(
    { hostname: "127.0.0.1", port: 0, onListen() {} },
    ({ url }) => url.endsWith("huge") ? new Response(new Uint8Array(26e6)) : new Response(null, { status: 404 }),
  );
  await using run = await setUp();
  const products = [
    product(run.folder, "text", "no picture"),
    { id: "gone", image: join(run.folder, "gone.png") },
    ...["huge", "lost"].map((id) => ({ id, image: `http://127.0.0.1:${host.addr.port}/${id}` })),
  ];
  const warnings: string[] = [];
  const user = products.map((_, picture) => ({ picture }));
  const live = await run.open({ products, warn: (message) => warnings.push(message) });
  const answer = await live.ask(question(0, { user }));
  await live.ask(question(1, { user }));
  assert.equal(warnings.length, 4);
  assert.match(warnings.sort().join(), /"gone".*"huge" \(it is over 25 MB.*"lost" \(status 404.*"text"/);
  const replay = await run.open({ offline: true });
  assert.deepEqual(await replay.ask(question(0, { user })), answer);
  assert.equal(replay.takeCalls()[0].missingPictures, 4);
});

Deno.test("a model that cannot see is named as the cause", async () => {
  await using run = await setUp({ refusePictures: true });
  const gateway = await run.open({ products: [product(run.folder, "a", svg("red"))] });
  await assert.rejects(gateway.ask(question(0, { user: [{ picture: 0 }] })), /cannot see pictures.*mind\.images=false/);
});

Deno.test("dear pictures take the bill past the cap by one call at most", async () => {
  const [cap, pictureTokens] = [40_000, 10_000];
  let billed = 0;
  const answer = (body, usual) => {
    const usage = { prompt_tokens: 50 + pictureTokens * picturesOf(body).length, completion_tokens: 20 };
    billed += usage.prompt_tokens + usage.completion_tokens;
    return Response.json({ choices: [{ message: { content: JSON.stringify(usual) } }], usage });
  };
  await using run = await setUp({ answer, latencyMs: 20 });
  const gateway = await run.open({ products: [product(run.folder, "a", svg("red"))], budget: { tokens: cap } });
  await gateway.ask(question(99));
  await assert.rejects(askMany(gateway, 30, { user: ["A", { picture: 0 }] }), /budget/);
  await run.open();
  assert.ok(billed >= cap && billed < cap + pictureTokens + 100, `${billed} tokens`);
});
