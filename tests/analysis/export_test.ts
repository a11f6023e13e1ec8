import assert from "node:assert/strict";
import { exportRun } from "../../analysis/tables/export.ts";
import { query } from "../../control/api/simulate.ts";
import { inventOrders, writeShop } from "../support/invented_shop.ts";
import { sandbox } from "../support/runs.ts";

for (const name of ["network.csv", "network.gexf"]) {
  Deno.test(`exported personas and ${name} make the same society under another seed`, async () => {
    using box = sandbox();
    const shop = await writeShop(box, await inventOrders(1200));
    const first = await box.run({ ...shop, agents: 60, rounds: 1 });
    const files = { personas: box.path("personas.csv"), network: box.path(name) };
    await exportRun(first.folder, files);
    if (name.endsWith(".gexf")) {
      // NetworkX reads only a graph whose edges are all of one type.
      const types = Deno.readTextFileSync(files.network).match(/type="(mixed|(un)?directed)"/g);
      assert.deepEqual([...new Set(types)], ['type="directed"']);
      assert.match(Deno.readTextFileSync(files.network), /<attvalue for="kind" value="fan"/);
    }
    const again = await box.run({
      ...shop,
      seed: 9,
      rounds: 1,
      personas: files.personas,
      network: { file: files.network },
    });
    for (const sql of ["FROM agents ORDER BY agent_id", "FROM edges ORDER BY ALL"]) {
      assert.deepEqual(await query(again.folder, sql), await query(first.folder, sql));
    }
    await assert.rejects(exportRun(first.folder, files), /exists already/);
  });
}

Deno.test("a persona's interests steer what it buys", async () => {
  using box = sandbox();
  const personas = box.write("personas.csv", "name,interests\nPlayer,video games\nMaker,knitting and painting\n");
  const { folder } = await box.run({ personas, agents: 1000, rounds: 4 });
  const [maker, player] = await query(
    folder,
    `SELECT avg((category ILIKE '%video games%')::INT) AS games
     FROM purchases JOIN agents USING (agent_id) JOIN products USING (product_id) GROUP BY name ORDER BY name`,
  );
  assert.ok(player.games > 2 * maker.games, JSON.stringify({ player, maker }));
});

Deno.test("a history that names no product of the shop is refused", async () => {
  using box = sandbox();
  const personas = box.write("personas.csv", "name,history\nAda,nothing\n");
  await assert.rejects(box.run({ personas }), /Persona 1 has "nothing" in its history/);
});
