/** Remembers what was made for the last `most` keys, which are plain data and are compared by content. */
export function createRecent<Value>(most: number): (key: unknown, make: () => Value) => Value {
  const kept = new Map<string, Value>();
  return (key, make) => {
    // JSON alone would write both infinities and NaN as null.
    const text = JSON.stringify(key, (_, value) => (typeof value === 'number' ? `${value}` : value));
    const value = kept.get(text) ?? make();
    kept.delete(text);
    kept.set(text, value);
    if (kept.size > most) {
      kept.delete(kept.keys().next().value as string);
    }
    return value;
  };
}
