import type { Journal, JournalEntry } from '../run/journal.ts';

/** A journal that lasts as long as something holds it. */
export function memoryJournal(): Journal {
  /** The values by the name of their entry, and then by how many replicates they cover. */
  const values = new Map<string, Map<number, unknown>>();
  const read = <Value>({ name, count }: JournalEntry<Value>): Value | undefined =>
    structuredClone(values.get(name)?.get(count) as Value | undefined);
  return {
    has: ({ name, count }) => values.get(name)?.has(count) ?? false,
    read,
    readAtMost(entry) {
      const counts = [...(values.get(entry.name)?.keys() ?? [])].filter((count) => count <= entry.count);
      return read({ ...entry, count: Math.max(...counts) });
    },
    write({ name, count }, value): void {
      values.set(name, (values.get(name) ?? new Map()).set(count, structuredClone(value)));
    },
  };
}
