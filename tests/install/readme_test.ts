import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";
import { Program } from "../nats/cluster.ts";
import { startModelServer } from "../support/model_server.ts";
import { sandbox } from "../support/runs.ts";
import { commitAll, copyOfProject, ROOT } from "./project.ts";

Deno.test("every command in the README runs as written, in a fresh checkout", async (test) => {
  using box = sandbox();
  await using model = await startModelServer({ cheapTokens: true, record: false, sentences: 50 });
  const project = await copyOfProject(box);
  await commitAll(project);
  const env = {
    OPENAI_BASE_URL: model.baseUrl,
    OPENAI_API_KEY: "",
    NPM_CONFIG_PREFIX: box.path("programs"),
    PATH: [dirname(Deno.execPath()), box.path("programs/bin"), Deno.env.get("PATH")].join(delimiter),
  };
  const blocks = Deno.readTextFileSync(join(project, "README.md")).matchAll(/^```sh\n([^]*?)\n```/gm);
  const lines = [...blocks].flatMap(([, block]) => block.split("\n"));
  assert.ok(lines.length > 10);
  for (const line of lines) {
    await test.step(line, async () => {
      const program = new Program("sh", ["-c", `cd "$0" && exec ${line}`, project], env);
      if (line.startsWith("deno task serve")) await program.printed(/Token: /).finally(() => program.signal("SIGTERM"));
      assert.equal(await program.ended, 0, program.output);
    });
  }
});

Deno.test("every link in the manual leads to a file, and to a heading in it", () => {
  const pages = ["README.md", ...[...Deno.readDirSync(join(ROOT, "docs"))].map(({ name }) => `docs/${name}`)];
  for (const page of pages.filter((name) => name.endsWith(".md")).map((name) => join(ROOT, name))) {
    for (const [link, path, anchor] of Deno.readTextFileSync(page).matchAll(/\]\((?!https?:)([^)#]*)#?([^)]*)\)/g)) {
      const target = path ? join(dirname(page), path) : page;
      assert.ok(existsSync(target), `${page}: ${link}`);
      if (!anchor) continue;
      const headings = [...Deno.readTextFileSync(target).matchAll(/^#+ (.*)/gm)]
        .map(([, title]) => title.toLowerCase().replace(/[^\w -]/g, "").replaceAll(" ", "-"));
      assert.ok(headings.includes(anchor), `${page}: ${link}`);
    }
  }
});
