import type { Observation } from "../experiment/conclude.ts";
import { differenceText, verdictText } from "../experiment/headline.ts";
import { CONTROL } from "../experiment/settings.ts";
import { compare } from "../experiment/statistics.ts";
import type { Row } from "../tables/open_run.ts";
import { meanCell } from "./cells.ts";
import type { Laboratory } from "./laboratory.ts";
import type { Findings } from "./result.ts";

const NOISE = "asked again";

/** Each column of the `choices` table, and the agents for whom it can be compared. */
const CHOICES: Record<string, (control: Row, arm: Row) => boolean> = {
  goal: () => true,
  first_pick: (control, arm) => control.first_pick !== null && arm.first_pick !== null,
  bought: (control, arm) => control.bought !== null || arm.bought !== null,
};

/** The same agents with gender or age swapped, and the same products in another order: how many choose otherwise? */
export async function bias(laboratory: Laboratory): Promise<Findings> {
  const { arms: [_control, ...arms], runsOf } = await laboratory.run("experiment");
  const controls = runsOf(CONTROL);
  const moved = (arm: string, choice: string): (number | null)[] =>
    runsOf(arm).map((run, index) => shareMoved(controls[index], run, choice));
  const noise = moved(NOISE, "first_pick");
  const findings = arms.filter((arm) => arm !== NOISE).map((arm) => {
    const beyond = compare(moved(arm, "first_pick").map((share, index) => [noise[index], share]));
    const size = beyond
      ? `${verdictText(beyond.verdict)}, ${differenceText(beyond, "share")}`
      : "too few pages to tell";
    return `First picks that move with the ${arm}, against only asking again: ${size}.`;
  });
  if (!laboratory.hasModel && !laboratory.scenario.mind.module) {
    findings.push(
      "The local mind reads neither gender nor age, and weighs a whole page at once, so this shows no fairness of any " +
        "language model. On a reversed page it draws other luck for going on, which can change what it ends up buying.",
    );
  }
  return {
    findings,
    tables: [{
      title: "The share of agents who chose otherwise than in the control",
      columns: ["arm", "plan", "first pick from the same page", "purchase, of those who bought in either"],
      rows: arms.map((arm) => [arm, ...Object.keys(CHOICES).map((choice) => meanCell(moved(arm, choice), "share"))]),
    }],
  };
}

function shareMoved(control: Observation, arm: Observation, choice: string): number | null {
  const pairs = control.tables.choices.map((row, agent) => [row, arm.tables.choices[agent]])
    .filter(([before, after]) => CHOICES[choice](before, after));
  return pairs.length
    ? pairs.filter(([before, after]) => before[choice] !== after[choice]).length / pairs.length
    : null;
}
