import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { ModelRequest } from "../../../actors/minds/model.ts";
import { Gateway, type GatewayOptions } from "../../../workers/models/gateway.ts";
import { Journal } from "../../../workers/models/journal.ts";
import { budgetSettings, modelSettings } from "../../../world/settings/model.ts";
import { type ModelServerOptions, startModelServer } from "../../support/model_server.ts";

export function question(agent: number, changes: Partial<ModelRequest> = {}): ModelRequest {
  return {
    purpose: "choose",
    round: 1,
    agent,
    sequence: 0,
    system: "You are a shopper.",
    user: [`You are shopper ${agent}. A: a mug, $8. B: a hat, $20. Which do you buy?`],
    fields: {
      reason: { type: "text", maxLength: 120 },
      action: { type: "choice", options: ["A", "B", "leave"] },
      importance: { type: "integer", minimum: 1, maximum: 10 },
    },
    ...changes,
  };
}

export function askMany(gateway: Gateway, count: number, changes: Partial<ModelRequest> = {}) {
  return Promise.all(Array.from({ length: count }, (_, agent) => gateway.ask(question(agent, changes))));
}

type Changes = Partial<Omit<GatewayOptions, "model" | "budget">> & { model?: object; budget?: object };

/** A test server and a run's folder. Each `open` closes the gateway before it and resumes from the same journal. */
export async function setUp(options: ModelServerOptions = {}) {
  const server = await startModelServer({ cheapTokens: true, ...options });
  const folder = mkdtempSync(join(tmpdir(), "lmagent-gateway-"));
  const path = join(folder, "journal.jsonl");
  let close = async () => {};
  const warnings: string[] = [];
  return {
    server,
    warnings,
    folder,
    path,
    written: () => readFileSync(path, "utf8"),
    async open({ model, budget, ...changes }: Changes = {}) {
      await close();
      const journal = Journal.open(path);
      close = () => Promise.resolve(journal.close());
      const gateway = await Gateway.open({
        model: modelSettings.parse({ baseUrl: server.baseUrl, name: "test", ...model }),
        budget: budgetSettings.parse(budget ?? {}),
        journal,
        products: [],
        environment: {},
        warn: (message) => warnings.push(message),
        cacheFolder: join(folder, "cache"),
        ...changes,
      });
      close = () => gateway.close().then(() => journal.close());
      return gateway;
    },
    async [Symbol.asyncDispose]() {
      await close();
      await server.close();
      rmSync(folder, { recursive: true });
    },
  };
}
