import { dateOf, dayOf, spanOf, WEEK_DAYS } from "../../world/calendar.ts";
import type { ShopData } from "../../world/catalogue.ts";
import { InputError } from "../../world/errors.ts";
import { MAX_ROUNDS, type Settings } from "../../world/settings/scenario.ts";
import { PriceList } from "../../world/shop/price_list.ts";

type Calendar = Pick<Settings, "from" | "daysPerRound" | "rounds" | "weeks">;

/** Settles a run's first day, and the length and number of its rounds. Throws where that needs dates that are missing. */
export function calendarOf(settings: Settings, shop: ShopData): Calendar {
  const { weeks, rounds } = settings;
  const span = spanOf(shop.orders);
  if (!span) {
    const asked = (["weeks", "daysPerRound", "from", "prices"] as const).find((key) => settings[key] !== undefined);
    if (!asked) return { rounds };
    throw new InputError(`Cannot use \`${asked}\`: that needs orders with dates over two days or more. Leave it out.`);
  }
  const first = settings.from ? dayOf(settings.from) : span.end;
  const end = first + WEEK_DAYS * (weeks ?? rounds);
  const launches = shop.products.flatMap(({ availableFrom: day }) =>
    day! > first && day! < end ? Math.floor(day!) : []
  );
  // A round has one price for each product, so it is a day where a week would mix two.
  const changes = [...new PriceList(shop).changesIn({ first, end }), ...launches];
  const daysPerRound = settings.daysPerRound ?? (changes.some((day) => (day - first) % WEEK_DAYS) ? 1 : WEEK_DAYS);
  const needed = weeks ? Math.ceil(weeks * WEEK_DAYS / daysPerRound) : rounds;
  if (needed > MAX_ROUNDS) {
    throw new InputError(
      `Cannot play ${weeks} weeks in ${needed} rounds: the limit is ${MAX_ROUNDS}. Raise daysPerRound.`,
    );
  }
  // From here on `rounds` alone is the length, so that `resume` can change it.
  return { from: dateOf(first), daysPerRound, rounds: needed, weeks: undefined };
}
