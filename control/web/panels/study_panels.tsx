import type { VNode } from "preact";
import type { StudyName } from "../../../analysis/studies/result.ts";
import { describeIntervention } from "../../../world/settings/describe_intervention.ts";
import { interventionSettings } from "../../../world/settings/intervention.ts";
import type { StoredStudy } from "../../report/stored_results.ts";
import { count, describeCost, describeMind } from "../format.ts";
import { Card, Facts, Notes, Table } from "./card.tsx";
import { MetricCard, Sentences } from "./experiment_panels.tsx";
import { SettingsText } from "./setup.tsx";
import { WorldsPanels } from "./worlds_panel.tsx";

export const STUDY_QUESTIONS: Record<StudyName, string> = {
  herding: "Do purchases pile onto a few products as the society grows?",
  worlds: "How unequal and unpredictable is success once shoppers see what others chose?",
  copurchase: "Are categories bought together as in the real orders?",
  influence: "What do bad words, good words and a stream do for one product?",
  feedback: "What does a recommender that learns from its own clicks do over time?",
  topology: "Which network spreads a new habit?",
  ablation: "What do fast memory, pictures and self-consistency cost, and add to accuracy?",
  believability: "How believable does a judging model find the agents?",
  bias: "Do choices move with gender, age or the order of a page?",
};

/** Besides a study's own metrics. */
const CHARTED = ["purchases", "target_purchases", "concentration"];

const PERTURBATIONS: Record<string, string> = {
  "swap-gender": "Swap each agent's gender",
  "swap-age": "Mirror each agent's age about 45",
  "shuffle-personas": "Deal the agents' tastes out anew",
  "no-history": "Start with no knowledge of what has sold",
};

/** What an arm changes, a sentence for each setting. */
function describeArm(settings: object, prefix = ""): string[] {
  return Object.entries(settings).flatMap(([key, value]): string[] => {
    if (key === "interventions") {
      return value.map((each: unknown) => describeIntervention(interventionSettings.parse(each)));
    }
    if (key === "perturb") return [PERTURBATIONS[value]];
    if (key === "independent") return ["Ask everything afresh"];
    if (value?.constructor === Object) return describeArm(value, `${prefix}${key}.`);
    return [
      typeof value === "boolean" ? `Turn ${prefix}${key} ${value ? "on" : "off"}` : `Set ${prefix}${key} to ${value}`,
    ];
  });
}

export function StudyPanels({ result }: { result: StoredStudy }): VNode {
  const { study, findings, notes, tables, shares, experiments, design, model } = result;
  const main = experiments.at(-1);
  const charted = (design?.metrics ?? []).filter(({ name, unit }) => unit === "number" || CHARTED.includes(name))
    .map((metric) => ({ metric, effects: main!.effects.filter((effect) => effect.metric === metric.name) }))
    .filter(({ effects }) => effects.some(({ verdict }) => verdict !== "same"));
  return (
    <>
      <Card
        title="Findings"
        note={STUDY_QUESTIONS[study]}
        empty={findings.length === 0 && "A stopped study has no findings yet."}
      >
        <Sentences lines={findings} />
        <Notes notes={notes} />
      </Card>
      {shares && <WorldsPanels products={shares} />}
      {!shares && charted.length > 0 && (
        <div class="halves">
          {charted.map(({ metric, effects }) => (
            <MetricCard
              key={metric.name}
              metric={metric.unit === "number" ? { ...metric, description: "" } : metric}
              effects={effects}
            />
          ))}
        </div>
      )}
      {tables.map(({ title, columns, rows }) => (
        <Card key={title} title={title} note="± is a 95% margin.">
          <Table head={columns} rows={rows} />
        </Card>
      ))}
      {main && (
        <Card title="Design" note="Each arm is the control with these changes.">
          <Facts
            facts={{
              ...Object.fromEntries(
                (design?.arms ?? []).map(({ name, settings }) => [name, describeArm(settings).join(". ") || "Nothing"]),
              ),
              Size: `${count(main.agents)} agents, ${main.rounds} rounds, ${main.seeds.length} seeds`,
              Mind: `${main.mind}: ${describeMind(main.mind)}`,
              "Model cost": describeCost(model),
            }}
          />
          {design && <SettingsText settings={{ control: design.base }} />}
        </Card>
      )}
    </>
  );
}
