#!/usr/bin/env node
// The installed command. It starts the Deno that was installed with it, which fetches the libraries of deno.lock once.
import { spawn } from "node:child_process";
import { constants } from "node:os";
import process from "node:process";
import { fileURLToPath } from "node:url";
import deno from "deno/install_api.cjs";

const own = (name) => fileURLToPath(new URL(`../${name}`, import.meta.url));

// `runInstall` finds the program even where npm ran no install script. The package's own `deno` command would do that
// too, but passes no signal on.
const child = spawn(
  deno.runInstall(),
  ["run", "-A", "--frozen", "--config", own("deno.json"), own("main.ts"), ...process.argv.slice(2)],
  { stdio: "inherit", env: { ...process.env, LMAGENT_INSTALLED: "1", DENO_NO_UPDATE_CHECK: "1" } },
);
for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) {
  // Windows gives Ctrl-C to the child itself, and there `kill` would end it at once, whatever the signal.
  process.on(signal, () => process.platform === "win32" || child.kill(signal));
}
child.on("exit", (code, signal) => process.exit(code ?? 128 + constants.signals[signal]));
