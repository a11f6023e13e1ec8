import { existsSync } from "node:fs";
import { expose } from "comlink";
import type { Executor, Workload } from "../../analysis/experiment/job.ts";
import type { Experiment } from "../../analysis/experiment/settings.ts";
import type { Interview, InterviewOptions } from "../../analysis/interview.ts";
import type { ShopData } from "../../world/catalogue.ts";
import { InputError } from "../../world/errors.ts";
import type { Draft } from "../../world/import/load_scenario.ts";
import { loadShop } from "../../world/import/load_shop.ts";
import type { Intervention } from "../../world/settings/intervention.ts";
import { parseScenario, type Settings } from "../../world/settings/scenario.ts";
import type { Budget } from "../../workers/models/budget.ts";
import { revive } from "../../workers/pool/service_line.ts";
import type { OnProgress } from "../../workers/prepare/prepare_world.ts";
import { type ResumeOptions, resumeRun, type RunOptions, runScenario } from "../../workers/run/run.ts";
import type { Session } from "../../workers/run/session.ts";
import type { RunSummary } from "../../workers/run/summary.ts";
import { readRun, readWorld } from "../../workers/store/run_folder.ts";
import { fileWithin } from "./allowed_files.ts";
import { scenariosOf } from "./experiment_scenarios.ts";
import type { PictureSources } from "./policy.ts";

interface Terms {
  pictures: PictureSources;
  workers?: number;
  userBaseUrl?: string;
}

/** The far end of a `Player`. It decides nothing: between rounds it waits for the server. */
export class PlayerWorker {
  readonly #stop = new AbortController();
  #options!: RunOptions & { sharedBudget: Budget };
  #pictures!: PictureSources;
  #session!: Session;

  connect(budget: Budget, { pictures, ...options }: Terms): void {
    const sharedBudget: Budget = {
      check: () => Promise.resolve(budget.check()).catch((error) => Promise.reject(revive(error))),
      charge: (spending) => budget.charge(spending),
    };
    this.#pictures = pictures;
    this.#options = { ...options, sharedBudget, signal: this.#stop.signal, warn: (line) => console.error("%s", line) };
  }

  /** Starts a run from a scenario, or goes on with the one in the folder. */
  async playRun(
    folder: string,
    what: { scenario: Draft } | Pick<ResumeOptions, "changes">,
    onProgress: OnProgress,
    betweenRounds: () => Promise<void>,
  ): Promise<RunSummary> {
    const beforeRound = (session: Session): Promise<void> => {
      this.#session = session;
      return betweenRounds();
    };
    const options = { ...this.#options, onProgress, beforeRound };
    if ("scenario" in what) {
      await this.#requireAllowedPictures(parseScenario(what.scenario));
      return await runScenario(what.scenario, { ...options, out: folder });
    }
    await this.#requireAllowedPictures(readRun(folder).scenario, () => readWorld(folder));
    return await resumeRun(folder, { ...options, ...what });
  }

  async playExperiment(folder: string, settings: Experiment, onProgress: OnProgress): Promise<void> {
    const { experiment } = await import("../../analysis/experiment/experiment.ts");
    const { localExecutor } = await import("../../analysis/experiment/local_executor.ts");
    for (const scenario of scenariosOf(settings)) await this.#requireAllowedPictures(scenario);
    const { sharedBudget, workers, userBaseUrl, signal, warn } = this.#options;
    // An experiment has a budget of its own, and draws on the server's as well.
    const executor: Executor = (jobs, workload) => {
      const budgets = [workload.budget, sharedBudget];
      const budget: Budget = {
        check: async () => void await Promise.all(budgets.map(async (each) => await each.check())),
        charge: async (spending) => void await Promise.all(budgets.map((each) => each.charge(spending))),
      };
      // On one machine a budget is only checked and charged.
      return localExecutor(workers, { userBaseUrl })(jobs, { ...workload, budget } as Workload);
    };
    await experiment(settings, { out: folder, signal, onProgress, warn, executor });
  }

  async interview(
    folder: string,
    agent: number,
    question: string,
    changes: InterviewOptions["changes"],
  ): Promise<Interview> {
    const { interview } = await import("../../analysis/interview.ts");
    const { sharedBudget, userBaseUrl } = this.#options;
    return await interview(folder, agent, question, { changes, sharedBudget, userBaseUrl });
  }

  /** Saves everything, so that the agents can be looked at as they now are. */
  async rest(): Promise<void> {
    await this.#session.checkpoint();
    await this.#session.exportMemories();
    this.#session.setStatus("paused");
  }

  wake(): void {
    this.#session.setStatus("running");
  }

  intervene(input: object): Intervention {
    return this.#session.intervene(input);
  }

  stop(): void {
    this.#stop.abort();
  }

  /** A products file can name any file or address as a picture, which would then be read and sent to the model. */
  async #requireAllowedPictures(
    settings: Settings,
    shop: () => ShopData | Promise<ShopData> = () => loadShop(settings),
  ): Promise<void> {
    if (settings.mind.kind === "local" || !settings.mind.images) return;
    const { folders, urls } = this.#pictures;
    for (const { id, image } of (await shop()).products) {
      if (!image) continue;
      const isUrl = /^https?:/i.test(image);
      if (isUrl ? urls : !existsSync(image) || fileWithin(folders, image)) continue;
      throw new InputError(
        `The picture of product ${JSON.stringify(id)} is outside the server's folders: set mind.images to false, ` +
          `or start the server with ${isUrl ? "--fetch-pictures" : "its folder as --data"}.`,
      );
    }
  }
}

expose(new PlayerWorker());
