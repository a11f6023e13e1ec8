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

/** The settings of the studies' arms, in words. */
const CHANGES: Record<string, string> = {
  "perturb: swap-gender": "Swap each agent's gender",
  "perturb: swap-age": "Mirror each agent's age about 45",
  "perturb: shuffle-personas": "Deal the agents' tastes out anew",
  "perturb: no-history": "Start with no knowledge of what has sold",
  "independent: true": "Ask everything afresh",
  "social.enabled: false": "Nobody chats, posts or streams",
  "social.streams: false": "Nobody streams",
  "shop.recommender: random": "Recommend products at random",
  "shop.recommender: learning": "Let the recommender learn from its own clicks",
  "shop.pageOrder: reversed": "Show each page last product first",
  "mind.choice: random": "Take a random product of the page in place of the one chosen",
  "assumptions.taste: 0": "Give personal taste no weight",
  "network.p: 0.1": "Rewire a tenth of the ring's friendships at random",
  "network.p: 1": "Rewire every friendship at random",
};

/**
 * What an arm changes, a sentence for each setting.
 * @param actions Its interventions with their products' titles, which the first release did not store.
 */
function describeArm(settings: object, actions?: string[], prefix = ""): string[] {
  return Object.entries(settings).flatMap(([key, value]): string[] => {
    if (key === "interventions") {
      return actions?.map((action) => action.slice(0, -1)) ??
        value.map((each: unknown) => describeIntervention(interventionSettings.parse(each)));
    }
    if (value?.constructor === Object) return describeArm(value, actions, `${prefix}${key}.`);
    // A module's folder may name a person.
    return [CHANGES[`${prefix}${key}: ${value}`] ?? `Set ${prefix}${key} to ${String(value).split(/[/\\]/).at(-1)}`];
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
                (design?.arms ?? []).map((
                  { name, settings, actions },
                ) => [name, describeArm(settings, actions).join(". ") || "Nothing"]),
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
