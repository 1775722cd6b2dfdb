import type { PointResult } from './result.ts';

/**
 * Gives the function that copies point after point of a large sweep into a third of the memory. V8 lays out what it
 * parses as JSON with no room to spare, and a table that equals the last point's is shared with it.
 */
export function createCompacter(): (point: PointResult) => PointResult {
  const latest = new Map<string, { readonly text: string; readonly table: unknown }>();
  return (point) => {
    const copy = JSON.parse(JSON.stringify(point));
    for (const [name, table] of Object.entries(copy)) {
      const text = JSON.stringify(table);
      const last = latest.get(name);
      if (last?.text === text) {
        copy[name] = last.table;
      } else {
        latest.set(name, { text, table });
      }
    }
    return copy;
  };
}
