import assert from "node:assert/strict";
import { join } from "node:path";
import { loadSociety } from "../../../workers/prepare/given_society.ts";
import { loadNetwork } from "../../../world/import/load_network.ts";
import { loadPersonas } from "../../../world/import/load_personas.ts";
import { parseScenario } from "../../../world/settings/scenario.ts";
import { file, parquet, refuses } from "./fixtures.ts";

Deno.test("personas read the same from CSV and Parquet, and a blank leaves a field out", async () => {
  const expected = [{
    id: "0",
    name: "Agent A",
    age: 34,
    traits: ["calm", "thrifty"],
    interests: ["Arts, Crafts"],
    budgetCents: 125050,
    superstar: true,
    chat: 0.125,
    history: ["007", "p2"],
  }, { id: "1" }];
  const csv = "agent_id,name,age,traits,interests,budget,superstar,chat,history\n" +
    '0,Agent A,34,calm; thrifty,"Arts, Crafts",1250.5,true,0.125,007; p2\n1,,,,,,,,\n';
  assert.deepEqual(await loadPersonas(file(csv)), expected);
  const path = await parquet(`SELECT 0 agent_id, 'Agent A' "name", 34 age, ['calm', 'thrifty'] traits,
    ['Arts, Crafts'] interests, 1250.5 budget, true superstar, 0.125::FLOAT chat, ['007', 'p2'] history
    UNION ALL BY NAME SELECT 1 agent_id ORDER BY agent_id`);
  assert.deepEqual(await loadPersonas(path), expected);
});

Deno.test("a folder of Parquet parts is one table, and agents' numbers give their order", async () => {
  const folder = file("") + "-agents";
  Deno.mkdirSync(folder);
  Deno.renameSync(await parquet("SELECT unnest([0, 2]) agent_id"), join(folder, "a.parquet"));
  Deno.renameSync(await parquet("SELECT 1 agent_id"), join(folder, "b.parquet"));
  assert.deepEqual(await loadPersonas(folder), [{ id: "0" }, { id: "1" }, { id: "2" }]);
});

Deno.test("a persona that cannot be is refused with its row", async () => {
  await refuses(loadPersonas(file("age,chat\n30,7\n")), /"7" in row 2, column "chat", is not a leaning from 0 to 1/);
  await refuses(loadPersonas(file("id,age\na,30\na,31\n")), /row 3.*also the id in row 2/);
  await refuses(loadPersonas(file("superstar\nmaybe\n")), /not true or false/);
  await refuses(loadPersonas(file("x,y\n1,2\n")), /none of the columns/);
});

async function networkOf(text, ids, name) {
  const { agents, friends, fans } = await loadNetwork(file(text, name), ids);
  return [agents, [...friends], [...fans]];
}

Deno.test("an edge list gives each friendship once, however it is written", async () => {
  const forms = [
    "source,target,kind\n3,0,friend\n0,1,\n1,0,Friend\n1,1,friend\n",
    "Target;Source;Weight\n0;3;1\n1;0;1\n",
    "3,0\n0,1\n",
    "# Undirected graph, with 4 nodes\n# FromNodeId\tToNodeId\n3\t0\n0\t1\n",
    "3 0 {'weight': 2}\n0  1 {}\n",
    "3.0,0.0,0.5\n0,1e+00,2\n",
  ];
  for (const form of forms) assert.deepEqual(await networkOf(form), [4, [0, 1, 0, 3], []], form);
});

Deno.test("labels become agents by the personas' ids, or else in order", async () => {
  assert.deepEqual(await networkOf("b,a,fan\na,c\n", ["a", "b", "c", "d"]), [4, [0, 2], [1, 0]]);
  assert.deepEqual(await networkOf("Agent B,Agent A\nAgent A,Agent C\n"), [3, [0, 1, 1, 2], []]);
  assert.deepEqual(await networkOf("900,17\n17,5\n"), [3, [0, 1, 1, 2], []]);
  await refuses(networkOf("a,z\n", ["a", "b"]), /"z" in row 1 is not the id of any persona/);
  await refuses(networkOf("0,1,enemy\n"), /"enemy" in row 1 is not friend or fan/);
  await refuses(networkOf("left,right\n0,1\n"), /looks like a header/);
  await refuses(networkOf("0,1\n2,NaN\n"), /row 2 needs both a source and a target/);
  await refuses(networkOf("0,1\n#REF!,2\n"), /row 2 needs both a source and a target/);
  assert.equal((await networkOf("1;2\n1.000;2\n"))[0], 3);
});

Deno.test("no persona takes another's place in a network, or is left out of it", async () => {
  const load = (personas, edges) =>
    loadSociety(parseScenario({ personas: file(personas), network: { file: file(edges) } }));
  const { network } = await load("name\nAnn\nBob\nCy\n", "Cy,Bob\n");
  assert.deepEqual([network.agents, [...network.friends]], [3, [1, 2]]);
  await refuses(load("name\nAnn\nBob\n", "Ann,Cy\n"), /"Cy" in row 1 is not the name of any persona/);
  await refuses(load("name\nAnn\nAnn\nBob\n", "Ann,Bob\n"), /same name/);
  await refuses(load("id,age\nb,30\n,40\na,50\n", "a,b\n"), /Persona 2 has no id/);
  await refuses(load("age\n30\n40\n50\n", "2,3\n"), /2 agents for 3 personas/);
});

Deno.test("GEXF keeps friendless agents, and a friend may also be a fan", async () => {
  const gexf = `<?xml version="1.0"?><gexf xmlns="http://www.gexf.net/1.2draft" version="1.2">
    <graph defaultedgetype="directed">
    <attributes class="edge"><attribute id="0" title="kind" type="string"/></attributes>
    <nodes><node id="0"/><node id="1"/><node id="2"/></nodes>
    <edges><edge source="0" target="1"/>
    <edge source="1" target="0"><attvalues><attvalue for="0" value="fan"/></attvalues></edge></edges></graph></gexf>`;
  assert.deepEqual(await networkOf(gexf, undefined, "network.gexf"), [3, [0, 1], [1, 0]]);
  const undirected = gexf.replace("directed", "undirected");
  await refuses(networkOf(undirected, undefined, "network.gexf"), /undirected fan edge/);
  assert.deepEqual(await networkOf(undirected.replace("fan", "friend"), undefined, "network.gexf"), [3, [0, 1], []]);
  const mixed = undirected.replace('source="1"', 'type="directed" source="1"');
  assert.deepEqual(await networkOf(mixed, undefined, "network.gexf"), [3, [0, 1], [1, 0]]);
  await refuses(networkOf(gexf.slice(0, 300), undefined, "network.gexf"), /cut short/);
});

Deno.test("personas are as common among any number of agents as their weights say", async () => {
  const load = (text, more) => loadSociety(parseScenario({ personas: file(text), ...more }));
  for (const weights of [[70, 20, 10, 0], ["70%", "20%", "10%", "0%"], [0.7, 0.2, 0.1, 0]]) {
    const { personas } = await load(
      "name,weight\n" + weights.map((weight, at) => `${"ABCD"[at]},${weight}\n`).join(""),
    );
    for (const agents of [10, 1000, personas.length]) {
      const counts = [..."ABCD"].map((name) => personas.slice(0, agents).filter((each) => each.name === name).length);
      assert.deepEqual(counts, [0.7, 0.2, 0.1, 0].map((share) => Math.round(share * agents)));
    }
  }
  const survey = "age,weight\n" + "20,1\n".repeat(3000) + "60,3\n".repeat(3000);
  const young = (await load(survey)).personas.slice(0, 400).filter(({ age }) => age === 20).length;
  assert.ok(Math.abs(young - 100) <= 5, `${young} of 400`);
  assert.equal((await load("name,weight\nA,2\nB,2\n")).personas.length, 2);
  const { network } = await load("superstar,weight\nyes,1\nno,9\n", { agents: 50 });
  assert.equal(network.superstars.length, 5);
  await refuses(load("name,weight\nA,1\nB,\n"), /row 3.*every persona a weight/);
  await refuses(load("name,weight\nA,1\nB,-1\n"), /row 3.*weight of 0 or more/);
  await refuses(load("name,weight\nA,0\n"), /weight of 0/);
  await refuses(load("name,weight\nA,1\nB,2\n", { network: { file: file("A,B\n") } }), /weights with a network/);
});
