import assert from "node:assert/strict";
import { startModelServer } from "../../support/model_server.ts";
import { recommenderServer } from "../../support/recommender_server.ts";
import { command, sandbox } from "../../support/runs.ts";

Deno.test("a proxy sees nothing of what goes to a model or a recommender on this machine", async () => {
  using box = sandbox();
  const seen = [];
  await using proxy = Deno.serve(
    { hostname: "127.0.0.1", port: 0, onListen() {} },
    ({ url }) => (seen.push(url), new Response("", { status: 502 })),
  );
  await using model = await startModelServer({ cheapTokens: true, sentences: 5 });
  await using recommender = recommenderServer(({ shoppers }) => shoppers.map(() => []));
  const { code, stderr } = await command([
    ...["simulate", "--agents", 4, "--rounds", 1, "--workers", 1, "--out", box.path()],
    ...["--mind", "llm", "--base-url", model.baseUrl, "--set", "model.outageSeconds=1"],
    ...["--set", `shop.recommender=${recommender.url.replace("127.0.0.1", "localhost")}`],
  ], { HTTP_PROXY: `http://127.0.0.1:${proxy.addr.port}`, NO_PROXY: "", no_proxy: "" });
  assert.deepEqual([code, seen], [0, []], stderr);
  assert.ok(model.stats.answers > 0);
});
