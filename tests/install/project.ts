import { execFile } from "node:child_process";
import { cpSync, existsSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";

export const ROOT = fileURLToPath(new URL("../..", import.meta.url));

export async function run(cwd, program, ...args) {
  return (await promisify(execFile)(program, args, { cwd, env: { ...Deno.env.toObject(), NO_COLOR: "1" } })).stdout;
}

/** The checkout as it stands, uncommitted changes included. */
export async function copyOfProject(box) {
  const files = await run(ROOT, "git", "ls-files", "-z", "--cached", "--others", "--exclude-standard");
  for (const path of files.split("\0").filter((path) => path && existsSync(join(ROOT, path)))) {
    cpSync(join(ROOT, path), box.path(`project/${path}`));
  }
  return box.path("project");
}

export async function commitAll(project) {
  await run(project, "git", "init");
  await run(project, "git", "add", ".");
  await run(project, "git", "-c", "user.name=test", "-c", "user.email=test@localhost", "commit", "-m", "Test");
}
