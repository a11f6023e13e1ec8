import assert from "node:assert/strict";
import { fileURLToPath } from "node:url";
import { outputOf, sandbox } from "../support/runs.ts";

Deno.test("the Jupyter notebook's code runs, and finds that the sale sells more", async () => {
  using local = sandbox();
  const at = (path) => new URL(`../../${path}`, import.meta.url);
  const { cells } = JSON.parse(Deno.readTextFileSync(at("examples/notebook.ipynb")));
  const code = cells.filter((cell) => cell.cell_type === "code").map(({ source }) => source.join("")).join("\n");
  const script = local.write(
    "notebook.ts",
    // Only the kernel has `Deno.jupyter`.
    `${code.replaceAll("../mod.ts", at("mod.ts").href).replace("Deno.jupyter.svg", "const drawn = String.raw")}
    console.log(JSON.stringify({ sales, drawn }));`,
  );
  const args = ["run", "-A", "--config", fileURLToPath(at("deno.json")), script];
  const child = new Deno.Command(Deno.execPath(), { args, cwd: local.path(""), stdout: "piped", stderr: "piped" });
  const { code: status, stdout, stderr } = await outputOf(child.spawn());
  assert.equal(status, 0, stderr);
  const { sales, drawn } = JSON.parse(stdout.trim().split("\n").at(-1));
  const units = (name, onSale) =>
    sales.filter(({ run, round }) => run === name && round >= 4 === onSale).reduce((sum, row) => sum + row.units, 0);
  assert.equal(units("sale", false), units("usual", false));
  assert.ok(units("sale", true) > units("usual", true));
  assert.match(drawn, /^<svg/);
});
