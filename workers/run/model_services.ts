import { hash } from "node:crypto";
import { existsSync } from "node:fs";
import { join } from "node:path";
import type { Services } from "../../actors/mind.ts";
import type { World } from "../../actors/world.ts";
import { InputError } from "../../world/errors.ts";
import { project } from "../../world/text/meaning.ts";
import type { Scenario } from "../../world/settings/scenario.ts";
import { Embedder } from "../models/embedder.ts";
import type { Gateway, GatewayOptions, ModelCall } from "../models/gateway.ts";
import { Journal } from "../models/journal.ts";
import { emptyAccount } from "../models/ledger.ts";
import { StoredBudget, TALLY_FILES } from "../models/stored_budget.ts";
import { flagColumn, integerColumn, type Table, textColumn } from "../store/columns.ts";
import { FILES } from "../store/layout.ts";
import { lockFolder } from "../store/lock.ts";
import { type Manifest, readRun } from "../store/run_folder.ts";
import { modelTurnsAfter, shortfallOf } from "./shortfall.ts";

export type ModelOptions = Pick<
  GatewayOptions,
  "offline" | "sharedBudget" | "userBaseUrl" | "environment" | "warn" | "loadPicture"
>;

const JOURNAL_LOCK = ".journal.lock";

/** A run's one gateway and one embedder, over its journal. With the local mind there is no gateway to call. */
export class ModelServices implements Services {
  #embedder?: Embedder;

  private constructor(
    private readonly world: World,
    readonly journal: Journal,
    private readonly files: Disposable,
    private readonly options: ModelOptions,
    readonly gateway?: Gateway,
  ) {}

  /** @param folder The run whose journal to keep; null to keep none. */
  static async open(
    folder: string | null,
    scenario: Scenario,
    world: World,
    options: ModelOptions,
  ): Promise<ModelServices> {
    const { model, budget, mind } = scenario;
    const paidIn = mind.kind === "local" || options.offline ? null : folder;
    using files = new DisposableStack();
    // A second writer would pay for the same answers, and neither would see all that was spent.
    if (paidIn) files.use(lockFolder(paidIn, JOURNAL_LOCK));
    const journal = files.adopt(Journal.open(folder && join(folder, FILES.journal)), (journal) => journal.close());
    if (mind.kind === "local") return new ModelServices(world, journal, files.move(), options);
    const { Gateway } = await import("../models/gateway.ts");
    const ownBudget = paidIn ? budgetIn(paidIn, budget) : undefined;
    const gateway = await Gateway.open({ ...options, model, budget, ownBudget, journal, products: world.products });
    return new ModelServices(world, journal, files.move(), options, gateway);
  }

  readonly ask: Services["ask"] = (request) =>
    this.gateway?.ask(request) ?? Promise.reject(new InputError('A mind asked for a model, but mind.kind is "local".'));

  readonly embed: Services["embed"] = (text, round) =>
    this.journal.recall(round, hash("sha256", text, "base64url").slice(0, 22), async () => {
      this.#embedder ??= new Embedder();
      return project(this.world.meaning, await this.#embedder.embed([text]));
    });

  /** Warns where the rounds after this one cannot fit the run's caps. */
  foresee(scenario: Scenario, round: number): void {
    const { offline, warn = console.error } = this.options;
    const { tokens, usd } = this.spending().model;
    const shortfall = !offline &&
      shortfallOf(modelTurnsAfter(scenario, this.world, round), scenario, { tokens, usd: usd ?? 0 });
    if (shortfall) warn(`${shortfall}. It will stop at the cap.`);
  }

  spending(): Pick<Manifest, "model" | "modelByPurpose"> {
    return {
      model: this.gateway?.totals() ?? { ...emptyAccount(), questions: 0, fallbacks: 0 },
      modelByPurpose: this.gateway?.ledger() ?? {},
    };
  }

  /** The `model_calls` rows since this was last called. */
  takeCallTable(): Table {
    const calls = this.gateway?.takeCalls() ?? [];
    const whole = (field: keyof ModelCall): Table[string] => integerColumn(calls, (call) => call[field] as number);
    return {
      round: whole("round"),
      agent_id: whole("agent"),
      purpose: textColumn(calls, ({ purpose }) => purpose),
      input_tokens: whole("inputTokens"),
      output_tokens: whole("outputTokens"),
      cached_tokens: whole("cachedTokens"),
      reasoning_tokens: whole("reasoningTokens"),
      pictures: whole("pictures"),
      missing_pictures: whole("missingPictures"),
      attempts: whole("attempts"),
      fallback: flagColumn(calls, ({ fallback }) => fallback),
    };
  }

  /** Waits until the calls in flight are in the journal. */
  async close(): Promise<void> {
    await this.gateway?.close();
    this.#embedder?.close();
    this.files[Symbol.dispose]();
  }
}

/** The tally, the manifest and the journal each know what was spent, so losing any two does not renew the budget. */
function budgetIn(folder: string, caps: Scenario["budget"]): StoredBudget {
  const budget = StoredBudget.open(caps, folder, TALLY_FILES.own);
  if (existsSync(join(folder, FILES.manifest))) {
    const { calls, tokens, usd } = readRun(folder).manifest.model;
    budget.raiseTo({ calls, tokens, usd: usd ?? 0 });
  }
  return budget;
}
