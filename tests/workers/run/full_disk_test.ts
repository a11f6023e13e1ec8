import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { MAIN, sandbox } from "../../support/runs.ts";

/** Runs a script where it may mount a small disk that no other process sees. */
function withOwnMounts(script, env = {}) {
  const options = { env: { ...Deno.env.toObject(), ...env }, encoding: "utf8" };
  return spawnSync("unshare", ["--mount", "--map-root-user", "sh", "-c", script], options);
}

const ignore = withOwnMounts("mount -t tmpfs tmpfs /mnt").status !== 0;

Deno.test("a full disk stops a run, which keeps its rounds and goes on once there is room", { ignore }, async () => {
  using box = sandbox();
  const whole = await box.run({ agents: 300, rounds: 40 });
  const roomBytes = Deno.statSync(`${whole.folder}/world.cbor`).size + 600_000;
  const disk = box.path();
  Deno.mkdirSync(disk);
  const { stdout, stderr } = withOwnMounts(
    `lmagent() { "$DENO" run -A "$MAIN" "$@" --json; }
    mount -t tmpfs -o size=${roomBytes} tmpfs "$DISK"
    lmagent simulate --agents 300 --rounds 40 --out "$DISK/run" >/dev/null
    echo "[$?,"
    lmagent query "$DISK/run" "SELECT max(round) AS round FROM events"
    mount -o remount,size=20m "$DISK"
    echo ,
    lmagent resume "$DISK/run"
    echo ]`,
    { DENO: Deno.execPath(), MAIN, DISK: disk },
  );
  assert.match(stderr, /The disk is full/);
  const [status, [{ round }], resumed] = JSON.parse(stdout);
  assert.equal(status, 3);
  assert.ok(round > 0 && round < 40);
  assert.equal(resumed.digest, whole.digest);
});
