import { join } from "node:path";
import { expose } from "comlink";
import type { ExperimentOptions } from "../../analysis/experiment/experiment.ts";
import type { Executor, Workload } from "../../analysis/experiment/job.ts";
import type { SizeLimit } from "../../analysis/forecast/size_limit.ts";
import type { Interview, InterviewOptions } from "../../analysis/interview.ts";
import type { StudySettings } from "../../analysis/studies/settings.ts";
import type { ShopData } from "../../world/catalogue.ts";
import type { FileReport } from "../../world/import/import_report.ts";
import type { Draft } from "../../world/import/load_scenario.ts";
import { loadShop } from "../../world/import/load_shop.ts";
import type { Intervention } from "../../world/settings/intervention.ts";
import { parseScenario, type Settings } from "../../world/settings/scenario.ts";
import { shopFiles } from "../../world/settings/shop_name.ts";
import { allOf, type Budget } from "../../workers/models/budget.ts";
import { revive } from "../../workers/pool/service_line.ts";
import type { OnProgress } from "../../workers/prepare/prepare_world.ts";
import { type ResumeOptions, resumeRun, type RunOptions, runScenario } from "../../workers/run/run.ts";
import type { Session } from "../../workers/run/session.ts";
import type { RunSummary } from "../../workers/run/summary.ts";
import { writeJson } from "../../workers/store/files.ts";
import { readRun, readWorld } from "../../workers/store/run_folder.ts";
import type { Estimate } from "../api/estimate.ts";
import { FORECAST_FILE, type StoredForecast } from "../report/stored_results.ts";
import { scenariosOfTask } from "./experiment_scenarios.ts";
import type { TaskKind } from "./kinds.ts";
import type { PictureSources } from "./policy.ts";
import { columnChoices, pictureRefusal, readShop, type ShopReading } from "./read_shop.ts";
import type { ColumnChoice, SeriesEstimate } from "./schemas.ts";

interface Terms {
  pictures: PictureSources;
  limit: SizeLimit;
  workers?: number;
  userBaseUrl?: string;
}

/** The far end of a `Player`. It decides nothing: between rounds it waits for the server. */
export class PlayerWorker {
  readonly #stop = new AbortController();
  #options!: RunOptions & { sharedBudget: Budget };
  #pictures!: PictureSources;
  #limit!: SizeLimit;
  #session!: Session;

  connect(budget: Budget, { pictures, limit, ...options }: Terms): void {
    const sharedBudget: Budget = {
      reserve: (most) => Promise.resolve(budget.reserve(most)).catch((error) => Promise.reject(revive(error))),
      settle: (most, billed) => budget.settle(most, billed),
    };
    this.#pictures = pictures;
    this.#limit = limit;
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

  async playTask(kind: TaskKind, out: string, settings: Draft, onProgress: OnProgress): Promise<void> {
    const scenarios = scenariosOfTask(kind, settings);
    for (const scenario of scenarios) await this.#requireAllowedPictures(scenario);
    const options = { ...this.#options, onProgress, limit: this.#limit };
    if (kind === "experiment") {
      const { experiment } = await import("../../analysis/experiment/experiment.ts");
      await experiment(settings, await this.#seriesOptions(out, onProgress));
    } else if (kind === "study") {
      const { study } = await import("../../analysis/studies/study.ts");
      await study(settings as StudySettings, { ...await this.#seriesOptions(out, onProgress), limit: this.#limit });
    } else if (kind === "validation") {
      const { validate } = await import("../../analysis/validation/validate.ts");
      await validate(settings, { ...options, out });
    } else {
      const { forecast } = await import("../api/forecast.ts");
      const result = await forecast(settings, options);
      const titles = Object.fromEntries((await loadShop(scenarios[0])).products.map(({ id, title }) => [id, title]));
      const about = { started: new Date().toISOString(), files: shopFiles(settings), titles };
      writeJson(join(out, FORECAST_FILE), { ...result, ...about } satisfies StoredForecast);
    }
  }

  /** A series of runs has a budget of its own, and draws on the server's as well. */
  async #seriesOptions(out: string, onProgress: OnProgress): Promise<ExperimentOptions> {
    const { localExecutor } = await import("../../analysis/experiment/local_executor.ts");
    const { sharedBudget, ...options } = this.#options;
    const executor: Executor = (jobs, workload) =>
      localExecutor(options.workers, { userBaseUrl: options.userBaseUrl })(
        jobs,
        { ...workload, budget: allOf(sharedBudget, workload.budget) } as Workload,
      );
    return { ...options, out, onProgress, executor };
  }

  async estimate(scenario: Draft): Promise<Estimate> {
    const { estimate } = await import("../api/estimate.ts");
    await this.#requireAllowedPictures(parseScenario(scenario));
    return await estimate(scenario, this.#options);
  }

  async estimateSeries(arms: Settings[], seeds: number): Promise<SeriesEstimate> {
    const { estimateSeries } = await import("./series_estimate.ts");
    for (const arm of arms) await this.#requireAllowedPictures(arm);
    return await estimateSeries(arms, seeds, this.#options);
  }

  readShop(settings: Settings): Promise<ShopReading> {
    return readShop(settings, this.#pictures);
  }

  columnChoices(settings: Settings, read: FileReport[]): Promise<ColumnChoice[]> {
    return columnChoices(settings, read);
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
  async save(): Promise<void> {
    await this.#session.checkpoint();
    await this.#session.exportMemories();
  }

  setStatus(status: "paused" | "running"): void {
    this.#session.setStatus(status);
  }

  intervene(input: object): Intervention {
    return this.#session.intervene(input);
  }

  stop(): void {
    this.#stop.abort();
  }

  async #requireAllowedPictures(
    settings: Settings,
    shop: () => ShopData | Promise<ShopData> = () => loadShop(settings),
  ): Promise<void> {
    if (settings.mind.kind === "local" || !settings.mind.images) return;
    const refusal = pictureRefusal((await shop()).products, this.#pictures);
    if (refusal) throw refusal;
  }
}

expose(new PlayerWorker());
