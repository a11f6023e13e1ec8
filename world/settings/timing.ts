// Users give an intervention's dates, and a run counts rounds.
import { dayOf, periodOf, WEEK_DAYS } from "../calendar.ts";
import { InputError } from "../errors.ts";
import type { Intervention } from "./intervention.ts";
import { MAX_ROUNDS, type Scenario } from "./scenario.ts";

/** The rounds that have passed when an intervention begins and when it ends, where it has dates. */
function edgesOf({ from, to }: Intervention, scenario: Scenario): (number | undefined)[] {
  if (!scenario.from && (from ?? to)) {
    throw new InputError(`Cannot intervene on ${from ?? to}: that needs orders with dates. Give a \`round\`.`);
  }
  return [from ? dayOf(from) : undefined, to ? dayOf(to) + 1 : undefined].map((day) =>
    day === undefined ? day : Number(((day - dayOf(scenario.from!)) / scenario.daysPerRound!).toFixed(6))
  );
}

/** Whether an intervention begins or ends within one of the run's rounds. */
export function splitsRound(intervention: Intervention, scenario: Scenario): boolean {
  return edgesOf(intervention, scenario).some((edge = 0) => edge < scenario.rounds && edge > 0 && edge % 1 !== 0);
}

/** The intervention with rounds in place of dates. */
export function inRounds(intervention: Intervention, scenario: Scenario): Intervention {
  const { from, to, ...timed } = intervention;
  if (!from && !to) return intervention;
  const [start = timed.round - 1, end = timed.until] = edgesOf(intervention, scenario);
  const period = periodOf(scenario)!;
  if (start < 0 || start >= scenario.rounds || end! <= start) {
    const advice = start < 0 || end! <= start ? "" : " Give the run more `weeks`.";
    const dates = [from && `from ${from}`, to && `to ${to}`].filter(Boolean).join(" ");
    throw new InputError(`Cannot intervene ${dates}: the run is from ${period.from} to ${period.to}.${advice}`);
  }
  if (splitsRound(intervention, scenario)) {
    throw new InputError(
      `Cannot intervene on a day within a round: each is ${scenario.daysPerRound} days, from ${period.from} on.`,
    );
  }
  return { ...timed, round: start + 1, ...end !== undefined && { until: Math.ceil(end) } };
}

/** A scenario of weeks, over the same dates in rounds of a day. What was done once a week still is. */
export function inDays(scenario: Scenario): Scenario {
  const rounds = scenario.rounds * WEEK_DAYS;
  if (rounds > MAX_ROUNDS) throw new InputError(`Cannot play ${rounds} days: the limit is ${MAX_ROUNDS} rounds.`);
  const interventions = scenario.interventions.map((weekly): Intervention => {
    const { round, until, from, campaign, wordOfMouth } = weekly;
    const every = ((campaign ?? wordOfMouth)?.every ?? 1) * WEEK_DAYS;
    return {
      ...weekly,
      round: from ? 1 : (round - 1) * WEEK_DAYS + 1,
      ...until && { until: until * WEEK_DAYS },
      ...campaign && { campaign: { ...campaign, every } },
      ...wordOfMouth && { wordOfMouth: { ...wordOfMouth, every } },
    };
  });
  return { ...scenario, rounds, daysPerRound: 1, interventions };
}
