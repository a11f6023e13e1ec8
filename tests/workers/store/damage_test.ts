import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { copyFileSync, cpSync, existsSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import * as fc from "fast-check";
import { InputError, query } from "../../../mod.ts";
import { replayRun, resumeRun } from "../../../workers/run/run.ts";
import { RunWriter } from "../../../workers/store/run_folder.ts";
import { command, MAIN, sandbox } from "../../support/runs.ts";

const SCENARIO = { agents: 200, rounds: 3 };
const refusal = (pattern) => (error) => error instanceof InputError && pattern.test(error.message);
const filesOf = (folder) => readdirSync(folder, { recursive: true }).sort();
const ignore = spawnSync("strace", ["true"]).status !== 0;

Deno.test("any flipped bit in any part is refused, by the part's name", async () => {
  using box = sandbox();
  const { folder } = await box.run(SCENARIO);
  const parts = filesOf(folder).filter((name) => name.endsWith(".parquet"));
  await fc.assert(
    fc.asyncProperty(fc.constantFrom(...parts), fc.nat(), async (part, bit) => {
      const intact = readFileSync(join(folder, part));
      const place = (bit >> 3) % intact.length;
      writeFileSync(join(folder, part), intact.with(place, intact[place] ^ 1 << bit % 8));
      await assert.rejects(query(folder, `FROM ${dirname(part)}`), refusal(new RegExp(`damaged.*${part}`)));
      writeFileSync(join(folder, part), intact);
    }),
    { seed: 1, numRuns: 30 },
  );
});

Deno.test("a swapped part or a damaged checkpoint is refused, and the replay that the error names mends it", async () => {
  using box = sandbox();
  const { folder } = await box.run(SCENARIO);
  const purchases = await query(folder, "FROM purchases");
  const part = (round) => `purchases/round-0000${round}-shard-00.parquet`;
  for (const [from, to] of [[part(0), part(2)], [part(0), "checkpoint/round-00003/shard-01.cbor"]]) {
    const copy = box.path();
    cpSync(folder, copy, { recursive: true });
    copyFileSync(join(copy, from), join(copy, to));
    await assert.rejects(resumeRun(copy, { pool: box.pool }), refusal(new RegExp(`${to}.*replay "${copy}" --out`)));
    const mended = await replayRun(copy, { out: box.path(), pool: box.pool });
    assert.deepEqual(await query(mended.folder, "FROM purchases"), purchases);
  }
  rmSync(join(folder, "checksums.txt"));
  await assert.rejects(query(folder, "FROM purchases"), refusal(/checksums.txt.*missing.*replay/));
});

Deno.test("whatever a manifest names has reached the disk before the manifest does", { ignore }, () => {
  using box = sandbox();
  const [out, trace] = [box.path(), box.path()];
  const traced = ["-f", "--seccomp-bpf", "-y", "-o", trace, "-e", "trace=fsync,/^rename"];
  const simulate = ["run", "-A", MAIN, "simulate", "--agents", "200", "--rounds", "3", "--out", out];
  assert.equal(spawnSync("strace", [...traced, Deno.execPath(), ...simulate]).status, 0);
  const synced = new Set();
  const unsyncedFolders = new Set();
  let commits = 0;
  for (const line of readFileSync(trace, "utf8").split("\n").filter((line) => line.includes(out))) {
    const [, path] = /fsync\(\d+<(.*?)>/.exec(line) ?? [];
    if (path) {
      synced.add(path);
      unsyncedFolders.delete(path);
      continue;
    }
    const [from, to] = [...line.matchAll(/"(.*?)"/g)].map((match) => match[1]);
    assert.ok(synced.delete(from), `${to} was named before it was on the disk`);
    synced.add(to);
    if (to.endsWith("manifest.json")) {
      assert.deepEqual([...unsyncedFolders], []);
      commits++;
    }
    if (!to.includes(".staging")) unsyncedFolders.add(dirname(to));
  }
  assert.ok(commits > 3);
  assert.equal(unsyncedFolders.size, 0);
});

Deno.test("a run that was killed before its first manifest can start again in its folder", async () => {
  using box = sandbox();
  const out = box.path();
  const script = `
    import { RunWriter } from "${import.meta.resolve("../../../workers/store/run_folder.ts")}";
    import { simulate } from "${import.meta.resolve("../../../mod.ts")}";
    RunWriter.prototype.commit = () => Deno.kill(Deno.pid, "SIGKILL");
    await simulate({ agents: 2000 }, { out: Deno.args[0], workers: 1 });`;
  await new Deno.Command(Deno.execPath(), { args: ["eval", script, out] }).output();
  assert.ok(existsSync(join(out, "agents")) && !existsSync(join(out, "manifest.json")));
  assert.match((await command(["resume", out])).stderr, /start it again with the same --out/);
  const [again, fresh] = [await box.run(SCENARIO, { out }), await box.run(SCENARIO)];
  assert.equal(again.digest, fresh.digest);
  assert.deepEqual(filesOf(out), filesOf(fresh.folder));
});

Deno.test("a folder without a manifest is kept if it holds a round, another file or a living writer", async () => {
  using box = sandbox();
  const { folder: played } = await box.run(SCENARIO);
  for (const name of ["manifest.json", "checkpoint"]) rmSync(join(played, name), { recursive: true });
  const holding = (...names) => {
    const folder = box.path();
    Deno.mkdirSync(folder);
    for (const name of names) writeFileSync(join(folder, name), "");
    return folder;
  };
  const writer = RunWriter.create(box.path());
  for (const out of [played, holding("scenario.json"), holding(".lock", "notes.txt"), writer.folder]) {
    const before = filesOf(out);
    await assert.rejects(box.run(SCENARIO, { out }), refusal(/exists already/));
    assert.deepEqual(filesOf(out), before);
  }
  writer.close();
});
