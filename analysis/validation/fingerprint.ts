import { hash } from "node:crypto";
import { existsSync, readFileSync } from "node:fs";
import { mapPaths } from "../../world/import/load_scenario.ts";
import type { Settings } from "../../world/settings/scenario.ts";

/** A short name for some content. */
export function fingerprint(...parts: (string | ArrayBufferView)[]): string {
  const digests = parts.map((part) =>
    // NaN has many bit patterns, and which one a process writes can change.
    hash(
      "sha256",
      part instanceof Float64Array ? part.map((value) => Number.isNaN(value) ? Infinity : value) : part as string,
    )
  );
  return hash("sha256", digests.join()).slice(0, 24);
}

/** The settings under which an earlier answer no longer stands. A stopped job may go on with the others changed. */
export function whatDecidesAnswers(settings: Settings): object {
  const { products: _products, orders: _orders, import: _import, budget: _budget, model, ...rest } = settings;
  const { name, temperature, reasoningEffort, picturePixels, extra } = model;
  return { ...rest, code: ownCode(settings), model: { name, temperature, reasoningEffort, picturePixels, extra } };
}

/** The text of each module of the user's own that these settings name. A missing one is reported as it is loaded. */
export function ownCode(settings: Partial<Settings>): string[] {
  const texts: string[] = [];
  mapPaths(settings, (path, isCode) => {
    if (isCode && existsSync(path)) texts.push(readFileSync(path, "utf8"));
    return path;
  });
  return texts;
}

/** Two servers may give one name, or none, to different models. */
export function serverOf({ mind, model }: Settings): string | undefined {
  return mind.kind === "local" ? undefined : model.baseUrl ?? Deno.env.get("OPENAI_BASE_URL");
}
