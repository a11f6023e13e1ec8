import { existsSync, readFileSync } from "node:fs";
import { basename, join, resolve } from "node:path";
import { parseHTML } from "linkedom";
import { render, type VNode } from "preact";
import { dashboardOf } from "../../analysis/tables/dashboard.ts";
import { isExperiment, readExperiment, readJson, storedExperiment } from "../../analysis/experiment/folder.ts";
import { openRun } from "../../analysis/tables/open_run.ts";
import { sampleNetwork, spreadOf } from "../../analysis/tables/spread.ts";
import { type StoredValidation, VALIDATION_FILE } from "../../analysis/validation/result.ts";
import { shopFiles, shopName } from "../../world/settings/shop_name.ts";
import { writeWhole } from "../../workers/store/files.ts";
import { PAGE_FILES } from "../installed_files.ts";
import { describeMind } from "../web/format.ts";
import { Card } from "../web/panels/card.tsx";
import { ExperimentPanels } from "../web/panels/experiment_panels.tsx";
import { ForecastPanels } from "../web/panels/forecast_panels.tsx";
import { describeSample, Network } from "../web/panels/network.tsx";
import { Analysis, BestSellers, Headline, Remarks, Rounds } from "../web/panels/run_panels.tsx";
import { SettingsText, Setup } from "../web/panels/setup.tsx";
import { StudyPanels } from "../web/panels/study_panels.tsx";
import { ValidationPanels } from "../web/panels/validation_panels.tsx";
import { FORECAST_FILE, namesOf, readStudy, type StoredForecast, STUDY_FILES } from "./stored_results.ts";

interface Content {
  /** Unless it was given a name. */
  title: string;
  /** Such as "A run". */
  kind: string;
  started?: string;
  /** The names of the shop's files. */
  files?: string[];
  facts: string[];
  panels: VNode;
}

const REMARKS_SHOWN = 6;
const POLICY = "default-src 'none'; style-src 'unsafe-inline'; img-src data:";

/**
 * Writes one HTML file, with no script and nothing to fetch, of a run, a validation, an experiment, a study or a forecast.
 * @param options.out An .html file, or a folder for `report.html`; by default the folder of the results.
 */
export async function report(folder: string, { out = folder }: { out?: string } = {}): Promise<{ file: string }> {
  const html = await reportHtml(folder, () => true);
  const file = resolve(/\.html?$/i.test(out) ? out : join(out, "report.html"));
  writeWhole(file, html);
  return { file };
}

/** @param mayRead Whether a picture's file may be read. */
export async function reportHtml(folder: string, mayRead: (path: string) => boolean): Promise<string> {
  const { title, kind, started, files, facts, panels } = await contentOf(folder, mayRead);
  const { name = title, shop = files && shopName(files) } = namesOf(folder);
  const subtitle = [
    `${kind} by lmagent${started ? `, on ${started.slice(0, 10)}` : ""}`,
    shop && `Shop: ${shop}`,
    ...facts,
  ];
  const { document } = parseHTML("<html><body></body></html>");
  render(
    <main>
      <header>
        <h1>{name}</h1>
        <p class="muted">{subtitle.filter(Boolean).join(" · ")}</p>
      </header>
      {panels}
    </main>,
    document.body,
  );
  // Paper cannot be clicked.
  for (const details of document.querySelectorAll("details")) details.setAttribute("open", "");
  // In an attribute linkedom escapes only quotation marks, and labels hold products' titles.
  for (const { attributes } of document.querySelectorAll("*")) {
    for (const attribute of attributes) {
      if (/[&<]/.test(attribute.value)) {
        attribute.value = attribute.value.replaceAll("&", "&amp;").replaceAll("<", "&lt;");
      }
    }
  }
  const styles = ["base.css", "panels.css"].map((name) => readFileSync(PAGE_FILES[name](), "utf8"));
  // The heading's markup is escaped already, which linkedom would not do for a title.
  return `<!DOCTYPE html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="${POLICY}">
<title>${document.querySelector("h1")!.innerHTML}</title>
<style>${styles.join("")}</style>
${document.body.outerHTML}
</html>
`;
}

function contentOf(folder: string, mayRead: (path: string) => boolean): Content | Promise<Content> {
  const holds = (file: string): boolean => existsSync(join(folder, file));
  if (isExperiment(folder)) return experimentContent(folder);
  if (holds(VALIDATION_FILE)) {
    const result = readJson<StoredValidation>(join(folder, VALIDATION_FILE));
    const title = "Agents against real customers";
    return { ...result, title, kind: "A validation", facts: [], panels: <ValidationPanels result={result} /> };
  }
  if (holds(STUDY_FILES.result)) {
    const result = readStudy(folder);
    const title = `The ${result.study} study`;
    return {
      ...result,
      title,
      kind: `The ${result.study} study, simulated`,
      facts: [result.status],
      panels: <StudyPanels result={result} />,
    };
  }
  if (holds(FORECAST_FILE)) {
    const result = readJson<StoredForecast>(join(folder, FORECAST_FILE));
    const title = `Sales from ${result.period.from} to ${result.period.to}`;
    return { ...result, title, kind: "A forecast", facts: [], panels: <ForecastPanels result={result} /> };
  }
  return runContent(folder, mayRead);
}

async function runContent(folder: string, mayRead: (path: string) => boolean): Promise<Content> {
  using tables = await openRun(folder);
  tables.requireSociety();
  const dashboard = await dashboardOf(tables, mayRead);
  const sample = await sampleNetwork(tables);
  const spread = await spreadOf(tables, sample);
  const { round, rounds, status, seed, mind, started } = dashboard.state;
  const remarks = dashboard.feed.slice(0, REMARKS_SHOWN);
  return {
    title: `Run ${basename(tables.run.folder)}`,
    kind: "A run simulated",
    started,
    files: shopFiles(dashboard.scenario),
    facts: [`${status}, ${round} of ${rounds} rounds`, `seed ${seed}`, `${mind} mind (${describeMind(mind)})`],
    panels: (
      <>
        <Headline dashboard={dashboard} />
        <Setup dashboard={dashboard} />
        <div class="halves top">
          <Rounds dashboard={dashboard} />
          <BestSellers dashboard={dashboard} />
        </div>
        <Analysis dashboard={dashboard} />
        <div class="wide-narrow">
          <Card title={`How ${spread.product.title} spread`} note={describeSample(sample)}>
            <Network sample={sample} spread={spread} round={round} />
          </Card>
          <Card title="Some of what was said" empty={remarks.length === 0 && "Nobody said anything."}>
            <Remarks remarks={remarks} />
          </Card>
        </div>
        <Card title="Settings">
          <SettingsText settings={dashboard.scenario} />
        </Card>
      </>
    ),
  };
}

function experimentContent(folder: string): Content {
  const [result, settings] = [readExperiment(folder), storedExperiment(folder)];
  return {
    ...result,
    kind: "An experiment simulated",
    files: shopFiles(settings.base),
    facts: [result.status === "done" ? "done" : "unfinished"],
    panels: <ExperimentPanels result={result} settings={settings} />,
  };
}
