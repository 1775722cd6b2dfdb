// Reads the acceptance cases and sets a result beside their right values, for the tests and the validation page.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';

const FOLDER = 'test/acceptance/cases';

export const CASES = readdirSync(FOLDER, { recursive: true })
  .filter((file) => file.endsWith('.expect.json'))
  .sort()
  .map((file) => {
    const name = file.replace('.expect.json', '');
    const expected = JSON.parse(readFileSync(join(FOLDER, file), 'utf8'));
    return { name, scenario: join(FOLDER, `${name}.yaml`), command: 'run', args: [], checks: [], ...expected };
  });

const fits = (row, wanted = {}) =>
  Object.entries(wanted).every(([key, value]) =>
    typeof value === 'number' ? Math.abs(row[key] - value) < 1e-9 : row[key] === value,
  );

/** Our value for a check, and the share of its tolerance that the difference takes up: above 1, it fails. */
export function compare(result, { point, table, where, field, between, value, absolute = 0, relative = 0 }) {
  const scopes = result.points?.filter(({ variables }) => fits(variables, point)) ?? [result];
  const rows = scopes.flatMap((scope) => scope[table]).filter((row) => fits(row, where));
  if (rows.length !== 1) return { found: `${rows.length} rows`, used: Infinity };
  const found = rows[0][field];
  const centre = between ? (between[0] + between[1]) / 2 : value;
  if (found === centre) return { found, used: 0 };
  if (typeof found !== 'number' || typeof centre !== 'number') return { found, used: Infinity };
  if (between) return { found, used: found >= between[0] && found <= between[1] ? 0 : Infinity };
  return { found, used: Math.abs(found - centre) / (absolute + relative * Math.abs(value)) };
}
