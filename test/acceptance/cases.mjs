// Reads the acceptance cases and sets a result beside their right values, for the tests and the validation page.
import { mkdtempSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { parseArgs } from 'node:util';
import Papa from 'papaparse';

const FOLDER = 'test/acceptance/cases';

export const CASES = readdirSync(FOLDER, { recursive: true })
  .filter((file) => file.endsWith('.expect.json'))
  .sort()
  .map((file) => {
    const name = file.replace('.expect.json', '');
    const expected = JSON.parse(readFileSync(join(FOLDER, file), 'utf8'));
    const scenario = expected.input ? join(FOLDER, dirname(name), expected.input) : join(FOLDER, `${name}.yaml`);
    return { name, scenario, command: 'run', args: [], checks: [], ...expected };
  });

const OPTIONS = { set: { type: 'string', multiple: true }, threads: { type: 'string' }, evaluate: { type: 'boolean' } };

/** Runs a case through the library, and gives each of its checks with how our value compares. */
export async function runCase(library, { command, scenario, args, checks }) {
  const { set = [], threads = 1, evaluate } = parseArgs({ args, options: OPTIONS }).values;
  const out = checks.some(({ file }) => file) ? mkdtempSync(join(tmpdir(), 'trialsim-case-')) : undefined;
  try {
    const pins = Object.fromEntries(set.map((pin) => pin.split('=')));
    const result = await library[command](scenario, { set: pins, threads: Number(threads), evaluate, out });
    return checks.map((check) => ({ ...check, ...compare(rowsFor(check, result, out), check) }));
  } finally {
    if (out) {
      rmSync(out, { recursive: true });
    }
  }
}

function rowsFor({ point, table, file }, result, out) {
  if (file) {
    return Papa.parse(readFileSync(join(out, file), 'utf8').trimEnd(), { header: true, dynamicTyping: true }).data;
  }
  const scopes = result.points?.filter(({ variables }) => fits(variables, point)) ?? [result];
  return scopes.flatMap((scope) => scope[table]);
}

const fits = (row, wanted = {}) =>
  Object.entries(wanted).every(([key, value]) =>
    typeof value === 'number' && typeof row[key] === 'number' ? Math.abs(row[key] - value) < 1e-9 : row[key] === value,
  );

/** Our value for a check, and the share of its tolerance that the difference takes up: above 1, it fails. */
function compare(table, { where, field, between, value, absolute = 0, relative = 0 }) {
  const rows = table.filter((row) => fits(row, where));
  if (rows.length !== 1) {
    return { found: `${rows.length} rows`, used: Infinity };
  }
  const found = rows[0][field];
  const centre = between ? (between[0] + between[1]) / 2 : value;
  if (found === centre) {
    return { found, used: 0 };
  }
  if (typeof found !== 'number' || typeof centre !== 'number') {
    return { found, used: Infinity };
  }
  if (between) {
    return { found, used: found >= between[0] && found <= between[1] ? 0 : Infinity };
  }
  return { found, used: Math.abs(found - centre) / (absolute + relative * Math.abs(value)) };
}
