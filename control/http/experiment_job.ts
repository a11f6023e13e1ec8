import { existsSync } from "node:fs";
import { join } from "node:path";
import { HTTPException } from "hono/http-exception";
import { readExperiment, RESULT_FILE } from "../../analysis/experiment/folder.ts";
import type { OnProgress } from "../../workers/prepare/prepare_world.ts";
import { Job } from "./job.ts";
import type { Player } from "./player.ts";
import type { ExperimentStatus } from "./schemas.ts";

/** An experiment in the queue. Stopped, it keeps the runs that it has finished, and goes on from there. */
export class ExperimentJob extends Job {
  status(): ExperimentStatus {
    const { id, folder, activity, record: { settings, created = "" } } = this;
    let { failure } = this.record;
    let result: ExperimentStatus["result"];
    try {
      if (existsSync(join(folder, RESULT_FILE))) result = readExperiment(folder);
    } catch (damage) {
      failure = (damage as Error).message;
    }
    const cutShort = !result || (result.status === "running" && settings !== undefined);
    const atRest = failure ? "failed" : cutShort ? "stopped" : result!.status;
    const status = this.isQueued ? "queued" : this.isLive ? "running" : atRest;
    const name = result?.title ?? String(settings?.title ?? "Experiment");
    const reason = status === atRest ? failure ?? result?.reason : undefined;
    return { id, name, status, reason, started: result?.started ?? created, activity, folder, result };
  }

  resume(): void {
    const { settings } = this.record;
    if (!settings) throw new HTTPException(409, { message: "The command line made this: use it to go on." });
    this.context.policy.admitExperiment(settings);
    if (this.status().status !== "done") this.request({ wish: "run" });
  }

  protected async play(player: Player, onProgress: OnProgress): Promise<void> {
    const settings = this.context.policy.admitExperiment(this.record.settings!);
    await player.call((worker) => worker.playExperiment(this.folder, settings, onProgress));
  }
}
