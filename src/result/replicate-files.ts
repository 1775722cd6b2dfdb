import { csvCell, csvLine } from './csv.ts';
import type { TallyLayout } from './layout.ts';
import { type Replicate, trueValue } from './tally/replicate.ts';

const FIELDS = {
  endpoints: ['name', 'group', 'n', 'value'],
  estimates: ['analysis', 'term', 'status', 'mark', 'estimate', 'standardError', 'truth'],
  comparisons: ['name', 'group', 'decision', 'estimate', 'statistic', 'p', 'look'],
};

/** The files that hold the values of single replicates. */
export const REPLICATE_FILES: readonly { readonly name: string; readonly header: string }[] = Object.entries(
  FIELDS,
).map(([table, fields]) => ({ name: `replicate-${table}.csv`, header: csvLine(['point', 'replicate', ...fields]) }));

/** Gives a replicate's whole lines for each of `REPLICATE_FILES`. */
export function replicateWriter(layout: TallyLayout, point: number): (replicate: Replicate) => string[] {
  const escaped = new Map<string | null, string>();
  const label = (text: string | null): string =>
    escaped.get(text) ?? (escaped.set(text, csvCell(text)).get(text) as string);
  return (replicate) => {
    const { replicateResult } = replicate;
    const key = `${point},${replicate.index + 1}`;
    let endpoints = '';
    let estimates = '';
    let comparisons = '';
    for (const { name, group, n, value } of replicateResult.endpoints) {
      endpoints += `${key},${label(name)},${label(group)},${n},${csvCell(value)}\n`;
    }
    replicateResult.fits.forEach(({ status, terms }, index) => {
      const analysis = `${key},${label(layout.analyses[index].name)}`;
      if (terms.length === 0) {
        estimates += `${analysis},,${status},,,,\n`;
      }
      for (const { name, mark = '', estimate, standardError } of terms) {
        const figures = `${csvCell(estimate)},${csvCell(standardError)},${csvCell(trueValue(replicate, index, name))}`;
        estimates += `${analysis},${label(name)},${status},${mark},${figures}\n`;
      }
    });
    for (const { name, group, decision, estimate, statistic, p, sequence } of replicateResult.comparisons) {
      const figures = `${csvCell(estimate)},${csvCell(statistic)},${csvCell(p)},${sequence?.bounds.length ?? ''}`;
      comparisons += `${key},${label(name)},${label(group)},${decision},${figures}\n`;
    }
    return [endpoints, estimates, comparisons];
  };
}
