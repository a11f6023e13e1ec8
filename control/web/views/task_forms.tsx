/// <reference lib="dom" />
import type { VNode } from "preact";
import { useState } from "preact/hooks";
import type { StudyName } from "../../../analysis/studies/result.ts";
import { Field, NumberField, numberIn, type Values } from "../controls.tsx";
import { STUDY_QUESTIONS } from "../panels/study_panels.tsx";
import { MoreSettings, readSettings, type Settings, StartForm, type StartProps } from "./start_form.tsx";

/** The others need a model. */
const LOCAL_STUDIES: StudyName[] = ["influence", "herding", "worlds", "copurchase", "topology", "feedback", "bias"];

export function ForecastForm({ shop, copy }: StartProps): VNode {
  const { weeks = 4, ...others } = copy?.settings ?? {};
  const requestOf = async ({ weeks, more }: Values) => ({
    settings: { weeks: Number(weeks), ...await readSettings(more) },
    query: { name: `${weeks}-week forecast` },
  });
  return (
    <StartForm kind="forecast" shop={shop} submit="Forecast" disabled={!shop.firstDay} requestOf={requestOf}>
      <NumberField label="Weeks" name="weeks" first={weeks} max={52} />
      <p class="muted">
        {shop.firstDay
          ? `From ${shop.firstDay}, at the prices that the shop's files plan.`
          : "A forecast needs orders with dates, which this shop lacks."}
      </p>
      <MoreSettings first={others} />
    </StartForm>
  );
}

export function StudyForm({ server, shop, copy }: StartProps): VNode {
  const { study: first = LOCAL_STUDIES[0], seeds, base = {}, ...others } = copy?.settings ?? {};
  const { agents, ...more } = base as Settings;
  const [study, setStudy] = useState(first as StudyName);
  const requestOf = async (values: Values) => ({
    settings: {
      ...study === first && others,
      ...{ study, seeds: numberIn(values.seeds) },
      base: { agents: numberIn(values.agents), ...await readSettings(values.more) },
    },
  });
  return (
    <StartForm kind="study" shop={shop} submit="Start study" requestOf={requestOf}>
      <Field label="Study" hint={STUDY_QUESTIONS[study]}>
        <select value={study} onChange={(event) => setStudy(event.currentTarget.value as StudyName)}>
          {LOCAL_STUDIES.map((name) => <option key={name}>{name}</option>)}
        </select>
      </Field>
      <div class="fields">
        <NumberField label="Agents" name="agents" first={agents} max={server.maxAgents} otherwise="The study's own" />
        <NumberField
          label="Seeds"
          name="seeds"
          first={Array.isArray(seeds) ? seeds.length : seeds}
          min={2}
          otherwise="The study's own"
        />
      </div>
      <MoreSettings first={more} />
    </StartForm>
  );
}
