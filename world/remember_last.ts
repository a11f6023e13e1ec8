/**
 * Wraps a function whose result follows from its arguments alone, and is never changed. It runs again only for other
 * objects than last time, so the runs of an experiment share what they derive from their shop.
 */
export function rememberLast<Arguments extends [object, ...object[]], Result>(
  make: (...given: Arguments) => Result,
): (...given: Arguments) => Result {
  // Weakly, so that a shop's tables are freed with it.
  const last = new WeakMap<object, { given: Arguments; result: Result }>();
  return (...given) => {
    const known = last.get(given[0]);
    if (known?.given.every((each, at) => each === given[at])) return known.result;
    const result = make(...given);
    last.set(given[0], { given, result });
    return result;
  };
}
