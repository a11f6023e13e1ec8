import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { cpSync, mkdirSync } from "node:fs";
import { sandbox } from "../support/runs.ts";

/** What a stand-in for Deno hears when only the launcher gets a Ctrl-C, and the launcher's exit status. */
function interruptLauncher(platform) {
  using box = sandbox();
  cpSync(new URL("../../bin/lmagent.js", import.meta.url), box.path("bin/lmagent.mjs"));
  mkdirSync(box.path("node_modules/deno"), { recursive: true });
  const deno = box.write(
    "deno",
    "#!/bin/sh\ntrap 'echo signalled' INT\nsleep 0.3\nkill -INT $PPID\nsleep 0.5\nexit 3\n",
  );
  Deno.chmodSync(deno, 0o755);
  box.write(
    "node_modules/deno/install_api.cjs",
    `Object.defineProperty(process, "platform", { value: "${platform}" }); exports.runInstall = () => "${deno}";`,
  );
  const { stdout, status } = spawnSync("node", [box.path("bin/lmagent.mjs")], { encoding: "utf8" });
  return [stdout.trim(), status];
}

Deno.test("the launcher passes Ctrl-C on, except on Windows, where that would be a kill", () => {
  assert.deepEqual(interruptLauncher("linux"), ["signalled", 3]);
  assert.deepEqual(interruptLauncher("win32"), ["", 3]);
});
