import assert from "node:assert/strict";
import { existsSync, mkdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { Program } from "../nats/cluster.ts";
import { command, sandbox } from "../support/runs.ts";
import { commitAll, copyOfProject, ROOT, run } from "./project.ts";

const SMALL = ["--agents", "200", "--rounds", "3"];

const OWN_MIND = `import { LocalMind, type MindFactory } from "lmagent";
class Mine extends LocalMind {
  protected override name = "mine";
}
export default ((context) => new Mine(context)) satisfies MindFactory;`;

const OWN_RECOMMENDER = `import { NONE, type RecommenderFactory } from "lmagent";
export default (() => function* () { yield NONE + 1; }) satisfies RecommenderFactory;`;

/** Installs under a prefix of its own, deletes the sources, and gives a way to run `lmagent` in an empty folder. */
async function install(box, source, ...flags) {
  const [prefix, folder] = [box.path("my programs"), box.path("empty")];
  mkdirSync(folder);
  await run(folder, "npm", "install", "--global", "--prefix", prefix, "--prefer-offline", ...flags, source);
  rmSync(box.path("project"), { recursive: true });
  const path = join(prefix, "bin/lmagent");
  return Object.assign((...args) => run(folder, path, ...args), { path, folder });
}

async function assertSimulates(lmagent) {
  const printed = await lmagent("simulate", ...SMALL, "--workers", "2", "--out", "first");
  assert.match(printed, /\n {2}lmagent query first /);
  assert.ok(existsSync(join(lmagent.folder, "first/manifest.json")));
  return printed;
}

async function assertServes(lmagent) {
  const server = new Program(lmagent.path, ["serve", "--port", "0", "--runs", join(lmagent.folder, "runs")]);
  try {
    const [, url, token] = await server.printed(/serving (\S+)[^]*Token: (\S+)\n/);
    const get = async (path, options = {}) => {
      const headers = { authorization: `Bearer ${token}`, "content-type": "application/json" };
      const response = await fetch(url + path, { headers, ...options });
      const bytes = await response.bytes();
      assert.ok(response.ok, `${path}: ${response.status} ${server.output}`);
      return bytes;
    };
    const json = async (path, options) => JSON.parse(new TextDecoder().decode(await get(path, options)));
    assert.match(new TextDecoder().decode(await get("/")), /page\.js/);
    for (const path of ["/page.js", "/duckdb.js", "/duckdb.wasm"]) assert.ok((await get(path)).length > 100_000, path);
    const { id } = await json("/api/runs", { method: "POST", body: JSON.stringify({ agents: 200, rounds: 2 }) });
    let status = "queued";
    while (status === "queued" || status === "running") {
      await new Promise((resolve) => setTimeout(resolve, 200));
      ({ status } = await json(`/api/runs/${id}`));
    }
    assert.equal(status, "done");
    assert.match(JSON.stringify(await json(`/api/runs/${id}/dashboard`)), /data:image/);
  } finally {
    server.signal("SIGTERM");
  }
  assert.equal(await server.ended, 0, server.output);
}

Deno.test("a package built here installs, and works without the checkout or install scripts", async () => {
  using box = sandbox();
  const name = (await run(await copyOfProject(box), "npm", "pack", "--silent", "--pack-destination", "..")).trim();
  const lmagent = await install(box, box.path(name), "--ignore-scripts");
  const installed = await assertSimulates(lmagent);
  const here = await command(["simulate", ...SMALL, "--out", box.path("here")]);
  assert.ok(installed.includes(/digest \w+/.exec(here.stdout)[0]));
  assert.match(here.stdout, /\n {2}deno task query /);
  await assertServes(lmagent);

  box.write("empty/mind.ts", OWN_MIND);
  box.write("empty/recommender.ts", OWN_RECOMMENDER);
  const own = ["--set", "mind.module=mind.ts", "--set", "shop.recommender=recommender.ts"];
  assert.match(await lmagent("simulate", ...SMALL, ...own), /mine +100\.0%/);
  const study = await lmagent("study", "topology", "--agents", "100", "--seeds", "2", "--no-sensitivity", "--json");
  assert.equal(JSON.parse(study).status, "done");
  await lmagent("report", "first");
  assert.ok(existsSync(join(lmagent.folder, "first/report.html")));
  await assert.rejects(lmagent("simulate", "--agents", "0"), { code: 2 });
});

Deno.test("a local git URL installs, and works without the checkout", async () => {
  using box = sandbox();
  const project = await copyOfProject(box);
  await commitAll(project);
  const lmagent = await install(box, `git+${pathToFileURL(project)}`);
  await assertSimulates(lmagent);
  await assertServes(lmagent);
});

Deno.test("libraries are listed in deno.json alone, although `deno add` writes to package.json", () => {
  const { dependencies, devDependencies } = JSON.parse(Deno.readTextFileSync(join(ROOT, "package.json")));
  assert.deepEqual({ ...dependencies, ...devDependencies }, {});
});
