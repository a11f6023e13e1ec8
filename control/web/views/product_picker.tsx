/// <reference lib="dom" />
import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { useFetched } from "../hooks.ts";

/** What an intervention acts on. */
export type Choice = { title: string } & ({ product_id: string } | { category: string });

interface PickerProps {
  path: string;
  label: string;
  chosen?: Choice;
  withCategories?: boolean;
  onChoose(choice: Choice): void;
}

/** A search field beside a list, since a shop may have far more products than a list can hold. */
export function ProductPicker({ path, label, chosen, withCategories, onChoose }: PickerProps): VNode {
  const [search, setSearch] = useState("");
  const { data } = useFetched<{ products: Choice[]; categories: string[] }>(
    `${path}/products?${new URLSearchParams({ search })}`,
  );
  const products = data?.products ?? [];
  const categories = (withCategories && data?.categories || []).map((category) => ({ category, title: category }));
  const choices = [...products, ...categories];
  const keyOf = (choice: Choice): string =>
    "category" in choice ? `category ${choice.category}` : `product ${choice.product_id}`;
  const place = chosen ? choices.map(keyOf).indexOf(keyOf(chosen)) : -1;
  const options = (from: number, list: Choice[]): VNode[] =>
    list.map(({ title }, index) => <option key={index} value={from + index}>{title}</option>);
  return (
    <div class="fields picker">
      <input
        type="search"
        placeholder="Search"
        aria-label={`Search for: ${label}`}
        value={search}
        onInput={(event) => setSearch(event.currentTarget.value)}
      />
      <select
        aria-label={label}
        value={place < 0 ? "" : String(place)}
        onChange={(event) => onChoose(choices[Number(event.currentTarget.value)])}
      >
        <option value="" hidden>{chosen?.title ?? "Choose…"}</option>
        <optgroup label={products.length ? "Products" : "No product matches"}>{options(0, products)}</optgroup>
        {categories.length > 0 && <optgroup label="Categories">{options(products.length, categories)}</optgroup>}
      </select>
    </div>
  );
}
