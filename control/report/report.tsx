import { existsSync, readFileSync } from "node:fs";
import { basename, join, resolve } from "node:path";
import { parseHTML } from "linkedom";
import { render, type VNode } from "preact";
import { dashboardOf } from "../../analysis/tables/dashboard.ts";
import { isExperiment, readExperiment, storedExperiment } from "../../analysis/experiment/folder.ts";
import { openRun } from "../../analysis/tables/open_run.ts";
import { sampleNetwork, spreadOf } from "../../analysis/tables/spread.ts";
import type { StudyResult } from "../../analysis/studies/result.ts";
import { type Validation, VALIDATION_FILE } from "../../analysis/validation/result.ts";
import { readStored, writeWhole } from "../../workers/store/files.ts";
import { PAGE_FILES } from "../installed_files.ts";
import { count, describeMind } from "../web/format.ts";
import { Card, Table } from "../web/panels/card.tsx";
import { ExperimentPanels, Sentences } from "../web/panels/experiment_panels.tsx";
import { describeSample, Network } from "../web/panels/network.tsx";
import { Analysis, BestSellers, describeCost, Headline, Remarks, Rounds } from "../web/panels/run_panels.tsx";
import { Setup } from "../web/panels/setup.tsx";
import { ValidationPanels } from "./validation_panels.tsx";
import { WorldsPanels } from "./worlds_panel.tsx";

interface Content {
  title: string;
  subtitle: string;
  panels: VNode;
}

const STUDY_FILE = "study.json";
const REMARKS_SHOWN = 6;
const POLICY = "default-src 'none'; style-src 'unsafe-inline'; img-src data:";

/**
 * Writes one HTML file, with no script and nothing to fetch, of a run, a validation, an experiment or a study.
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
  const { title, subtitle, panels } = isExperiment(folder)
    ? experimentContent(folder)
    : existsSync(join(folder, VALIDATION_FILE))
    ? validationContent(readResult(folder, VALIDATION_FILE))
    : existsSync(join(folder, STUDY_FILE))
    ? studyContent(readResult(folder, STUDY_FILE))
    : await runContent(folder, mayRead);
  const { document } = parseHTML("<html><body></body></html>");
  render(
    <main>
      <header>
        <h1>{title}</h1>
        <p class="muted">{subtitle}</p>
      </header>
      {panels}
    </main>,
    document.body,
  );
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

function readResult<T>(folder: string, file: string): T {
  return readStored(join(folder, file), (bytes) => JSON.parse(bytes.toString()));
}

async function runContent(folder: string, mayRead: (path: string) => boolean): Promise<Content> {
  using tables = await openRun(folder);
  const dashboard = await dashboardOf(tables, mayRead);
  const sample = await sampleNetwork(tables);
  const spread = await spreadOf(tables, sample);
  const { round, rounds, status, seed, mind, started } = dashboard.state;
  const remarks = dashboard.feed.slice(0, REMARKS_SHOWN);
  return {
    title: `Run ${basename(tables.run.folder)}`,
    subtitle: `Simulated by lmagent on ${
      started.slice(0, 10)
    } · ${status}, ${round} of ${rounds} rounds · seed ${seed} · ${mind} mind (${describeMind(mind)})`,
    panels: (
      <>
        <Headline dashboard={dashboard} />
        <div class="halves">
          <div class="stack">
            <Rounds dashboard={dashboard} />
            <Setup dashboard={dashboard} />
          </div>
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
      </>
    ),
  };
}

function experimentContent(folder: string): Content {
  const result = readExperiment(folder);
  const progress = result.status === "done" ? "done" : "unfinished: the figures are of the seeds finished so far";
  return {
    title: result.title,
    subtitle: `An experiment simulated by lmagent on ${result.started.slice(0, 10)} · ${progress}`,
    panels: <ExperimentPanels result={result} settings={storedExperiment(folder)} />,
  };
}

function validationContent(result: Validation): Content {
  return {
    title: "Agents against real customers",
    subtitle: "A validation by lmagent, on orders that the agents never saw",
    panels: <ValidationPanels result={result} />,
  };
}

function studyContent({ study, status, findings, notes, tables, model, experiments, shares }: StudyResult): Content {
  const last = experiments.at(-1);
  const design = last
    ? ` · ${count(last.agents)} agents, ${last.rounds} rounds, ${last.seeds.length} seeds · ${last.mind} mind`
    : "";
  return {
    title: `The ${study} study`,
    subtitle: `Simulated by lmagent · ${status}${design} · model cost: ${describeCost(model).toLowerCase()}`,
    panels: (
      <>
        <Card title="Findings" empty={findings.length === 0 && "A stopped study has no findings yet."}>
          <Sentences lines={findings} />
          {notes.length > 0 && <ul class="notice">{notes.map((note) => <li key={note}>{note}</li>)}</ul>}
        </Card>
        {shares && <WorldsPanels products={shares} />}
        {tables.map(({ title, columns, rows }) => (
          <Card key={title} title={title} note="± is a 95% margin.">
            <div class="scroll tall">
              <Table head={columns} rows={rows} />
            </div>
          </Card>
        ))}
      </>
    ),
  };
}
