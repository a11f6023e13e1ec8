/// <reference lib="dom" />
import type { VNode } from "preact";
import { useState } from "preact/hooks";
import type { Found } from "../../http/schemas.ts";
import { Fault } from "../controls.tsx";
import { useFetched } from "../hooks.ts";

/** What an intervention acts on. */
export type Choice = { title: string } & ({ product_id: string } | { category: string } | { all: true });

export type Offer = "products" | "categories" | "anything";

const WHOLE_SHOP: Choice = { title: "The whole shop", all: true };
const CATEGORIES_SHOWN = 12;

interface SearchProps {
  /** Of a run or a shop. */
  path: string;
  label: string;
  offers: Offer;
  onChoose(choice: Choice): void;
}

/** A search, since a shop may have far more products than a list can hold. Only a click on a match chooses. */
export function ProductSearch({ path, label, offers, onChoose }: SearchProps): VNode {
  const [search, setSearch] = useState<string>();
  const { data, fault } = useFetched<Found>(
    search !== undefined && `${path}/products?${new URLSearchParams({ search: search.trim() })}`,
  );
  const categories = data?.categories.slice(0, CATEGORIES_SHOWN).map((category) => ({ category, title: category })) ??
    [];
  const choices: Choice[] = [
    ...offers === "anything" && !search ? [WHOLE_SHOP] : [],
    ...offers === "products" ? [] : categories,
    ...offers === "categories" ? [] : data?.products ?? [],
  ];
  const choose = (choice: Choice): void => {
    onChoose(choice);
    setSearch(undefined);
  };
  const onKeyDown = (event: KeyboardEvent): void => {
    // In a form, Enter would send it.
    if (event.key === "Enter") event.preventDefault();
    if (event.key === "Escape") setSearch(undefined);
  };
  const onFocusOut = ({ currentTarget, relatedTarget }: FocusEvent): void => {
    if (!search && !(currentTarget as Node).contains(relatedTarget as Node)) setSearch(undefined);
  };
  return (
    <div class="search" onFocusOut={onFocusOut}>
      <input
        type="search"
        placeholder={label}
        aria-label={label}
        value={search ?? ""}
        onFocus={() => setSearch(search ?? "")}
        onClick={() => setSearch(search ?? "")}
        onInput={(event) => setSearch(event.currentTarget.value)}
        onKeyDown={onKeyDown}
      />
      {search !== undefined && (
        <ul aria-label="Matches" onMouseDown={(event) => event.preventDefault()}>
          <Fault message={fault} />
          {choices.map((choice) => (
            <li key={JSON.stringify(choice)}>
              <button type="button" onClick={() => choose(choice)}>
                {choice.title} {"category" in choice && <span class="tag">category</span>}
              </button>
            </li>
          ))}
          {choices.length === 0 && <li class="muted">{data ? "Nothing matches." : "Searching…"}</li>}
        </ul>
      )}
    </div>
  );
}

/** Several choices, each of which can be taken back. */
export function TargetPicker(
  { chosen, onChange, ...search }: Omit<SearchProps, "onChoose"> & {
    chosen: Choice[];
    onChange(chosen: Choice[]): void;
  },
): VNode {
  const keyOf = (choice: Choice): string => "product_id" in choice ? `product ${choice.product_id}` : choice.title;
  const without = (choice: Choice): Choice[] => chosen.filter((other) => keyOf(other) !== keyOf(choice));
  // The whole shop stands alone, and so does a new product's category.
  const add = (choice: Choice): void =>
    onChange(
      "all" in choice || search.offers === "categories"
        ? [choice]
        : [...without(choice).filter((other) => !("all" in other)), choice],
    );
  return (
    <div class="field">
      <ProductSearch {...search} onChoose={add} />
      <div class="row">
        {chosen.map((choice) => (
          <button
            key={keyOf(choice)}
            type="button"
            class="chip"
            aria-label={`Remove ${choice.title}`}
            onClick={() => onChange(without(choice))}
          >
            {choice.title} ×
          </button>
        ))}
      </div>
    </div>
  );
}
