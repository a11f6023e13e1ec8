import { readdirSync } from "node:fs";

// A benchmark is a file of this folder that exports `run`.
const names = readdirSync(import.meta.dirname!).filter((file) => file.endsWith(".ts") && file !== "main.ts")
  .map((file) => file.slice(0, -3));
const [name = "speed", ...args] = Deno.args[0]?.startsWith("--") ? [undefined, ...Deno.args] : Deno.args;

if (names.includes(name)) await (await import(`./${name}.ts`)).run(args);
else {
  console.error(`Usage: deno task bench [NAME] [FLAGS], where NAME is one of ${names.join(", ")}`);
  Deno.exitCode = 2;
}
