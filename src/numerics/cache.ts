/** Remembers the results of a pure computation by key. It forgets them all when full, so memory stays flat. */
export function createMemo<Value>(capacity: number): (key: string, compute: () => Value) => Value {
  const known = new Map<string, Value>();
  return (key, compute) => {
    let value = known.get(key);
    if (value === undefined) {
      value = compute();
      if (known.size >= capacity) {
        known.clear();
      }
      known.set(key, value);
    }
    return value;
  };
}
