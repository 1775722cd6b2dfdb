/** Keeps the results of a pure computation for the keys that were used last, so that memory stays flat. */
export class BoundedCache<Value> {
  /** A Map keeps the order of insertion, so the key that has gone unused longest comes first. */
  private readonly kept = new Map<string, Value>();

  constructor(private readonly capacity: number) {}

  get(key: string, compute: () => Value): Value {
    const { kept } = this;
    const value = kept.get(key) ?? compute();
    kept.delete(key);
    kept.set(key, value);
    if (kept.size > this.capacity) {
      kept.delete(kept.keys().next().value as string);
    }
    return value;
  }

  clear(): void {
    this.kept.clear();
  }
}

/** The value under a key, which is made and put there the first time it is asked for. */
export function remembered<Key, Value>(
  store: { has(key: Key): boolean; get(key: Key): Value | undefined; set(key: Key, value: Value): void },
  key: Key,
  make: () => NoInfer<Value>,
): Value {
  if (!store.has(key)) {
    store.set(key, make());
  }
  return store.get(key) as Value;
}

/** A key for plain data, by its content. JSON alone would write both infinities and NaN as null. */
export function contentKey(data: unknown): string {
  return JSON.stringify(data, (_, value) => (typeof value === 'number' ? `${value}` : value));
}
