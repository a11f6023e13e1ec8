import assert from "node:assert/strict";
import { experiment } from "../../analysis/experiment/experiment.ts";
import { natsExecutor } from "../../control/nats/mod.ts";

export const discount = (round) => ({ interventions: [{ round, price: { products: ["p1", "p2"], factor: 0.5 } }] });

/** Starts an experiment on a cluster's workers. `said` gathers what it logs. */
export function spread(cluster, settings, { name = "spread", signal = undefined, ...options } = {}) {
  const said = [];
  const executor = natsExecutor(cluster.url, { environment: {}, log: (line) => said.push(line), ...options });
  return Object.assign(experiment(settings, { out: cluster.path(name), executor, signal }), { said });
}

/** Every effect, and every run's metrics and digest. */
export function assertSame(actual, expected) {
  assert.equal(actual.status, "done", actual.reason);
  for (const part of ["effects", "bySeed", "runs"]) {
    assert.deepEqual(JSON.parse(JSON.stringify(actual[part])), JSON.parse(JSON.stringify(expected[part])));
  }
}

export async function assertCleared(cluster) {
  const { streams, bytes } = await cluster.status("jsz");
  assert.deepEqual({ streams, bytes }, { streams: 0, bytes: 0 });
}

/** Whether a worker is in the middle of a job. */
export const isBusy = (worker) => /begun\.\n$/.test(worker.output);
