import { csvCell, csvLine } from './csv.ts';
import type { CsvChunks } from './csv-chunks.ts';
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

/** Gives the function that adds a replicate's lines to `files`, which are those of `REPLICATE_FILES`. */
export function replicateWriter(
  layout: TallyLayout,
  pointNumber: number,
  [endpoints, estimates, comparisons]: readonly CsvChunks[],
): (replicate: Replicate) => void {
  const escaped = new Map<string | null, string>();
  const label = (text: string | null): string =>
    escaped.get(text) ?? (escaped.set(text, csvCell(text)).get(text) as string);
  const point = `${pointNumber}`;
  return (replicate) => {
    const { replicateResult } = replicate;
    const number = `${replicate.index + 1}`;
    for (const { name, group, n, value } of replicateResult.endpoints) {
      endpoints.addLine([point, number, label(name), label(group), n, value]);
    }
    replicateResult.fits.forEach(({ status, terms }, index) => {
      const analysis = label(layout.analyses[index].name);
      if (terms.length === 0) {
        estimates.addLine([point, number, analysis, '', status, '', '', '', '']);
      }
      for (const { name, mark = '', estimate, standardError } of terms) {
        const truth = trueValue(replicate, index, name) ?? '';
        estimates.addLine([point, number, analysis, label(name), status, mark, estimate, standardError, truth]);
      }
    });
    for (const { name, group, decision, estimate, statistic, p, sequence } of replicateResult.comparisons) {
      const look = sequence?.bounds.length ?? '';
      comparisons.addLine([point, number, label(name), label(group), decision, estimate, statistic, p, look]);
    }
  };
}
