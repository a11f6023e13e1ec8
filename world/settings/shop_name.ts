interface ShopFiles {
  products?: string;
  orders?: string | string[];
}

/** The names of a shop's product and order files, without their folders, which often name people. */
export function shopFiles({ products, orders }: ShopFiles): string[] {
  return [...new Set([products, orders].flat().flatMap((path) => path?.split(/[/\\]/).at(-1) ?? []))];
}

/** What to call a shop that has no name of its own. */
export function shopName(files: string[]): string {
  return files.join(", ") || "The built-in shop";
}
