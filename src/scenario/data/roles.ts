import type { Site } from '../../errors/site.ts';
import { suggest } from '../../errors/suggest.ts';
import type { Cells } from '../../formats/table/cells.ts';
import type { DataTable } from '../../formats/table/table.ts';
import type { Role, WrittenData } from '../schema/data.ts';

export type Roles = Readonly<Partial<Record<Role, Cells>>>;

/** NONMEM's, Monolix's and rxode2's, in order of preference. */
export const USUAL_NAMES: Readonly<Record<Role, readonly string[]>> = {
  id: ['ID'],
  time: ['TIME'],
  date: ['DATE', 'DAT1', 'DAT2', 'DAT3'],
  observation: ['DV', 'Y'],
  observationId: ['DVID', 'YTYPE'],
  amount: ['AMT'],
  rate: ['RATE'],
  duration: ['TINF', 'DUR'],
  adm: ['ADM'],
  additional: ['ADDL'],
  interval: ['II'],
  steadyState: ['SS'],
  event: ['EVID'],
  ignore: ['MDV'],
  censored: ['CENS'],
  limit: ['LIMIT'],
  occasion: ['OCC'],
  group: ['GROUP'],
  trial: ['TRIAL'],
};

/** These describe another role's values. Without that one, a column such as `rate` is just a column. */
const DEPENDS_ON: Readonly<Partial<Record<Role, Role>>> = {
  rate: 'amount',
  duration: 'amount',
  adm: 'amount',
  additional: 'amount',
  interval: 'amount',
  steadyState: 'amount',
  observationId: 'observation',
  limit: 'censored',
};

/** The column of that name or, failing that, the only one that has it in another letter case. */
export function findColumn(columns: readonly Cells[], name: string): Cells | undefined {
  const alike = columns.filter((column) => column.name.toLowerCase() === name.toLowerCase());
  return alike.length === 1 ? alike[0] : alike.find((column) => column.name === name);
}

export function requireColumn({ file, columns }: DataTable, name: string, fail: (reason: string) => never): Cells {
  return findColumn(columns, name) ?? fail(`${file} has no column '${name}'${suggest(name, columns)}`);
}

/** Whether a file is in the layout of NONMEM and its kin. In a plain table, L1 may be a vertebra and CENS a survival's. */
export const hasEventLayout = ({ amount, event, ignore }: Roles): boolean => Boolean(amount || event || ignore);

/** A subject is an id within a trial and, with `sameSubjects`, within a group. Without ids, each row is one. */
export function subjectKey({ id, trial, group }: Roles, row: number, sameSubjects: boolean): string | undefined {
  return id && `${trial?.textAt(row) ?? ''}\n${sameSubjects ? group?.textAt(row) : ''}\n${id.textAt(row)}`;
}

export function findRoles(table: DataTable, written: WrittenData['columns'] = {}, site: Site): Roles {
  const roles: Partial<Record<Role, Cells>> = {};
  for (const [role, name, at] of site.entries(written)) {
    if (name === true) {
      at.fail('give the name of a column, or false for none');
    }
    if (typeof name === 'string') {
      roles[role as Role] = requireColumn(table, name, (reason) => at.fail(reason));
    }
  }
  const free = table.columns.filter((column) => !Object.values(roles).includes(column));
  for (const [role, names] of Object.entries(USUAL_NAMES) as [Role, readonly string[]][]) {
    const needed = DEPENDS_ON[role];
    if (needed && !roles[needed]) {
      if (roles[role]) {
        site.at(role).failAtKey(`'${role}' means nothing without a column for '${needed}'`);
      }
    } else if (written[role] === undefined) {
      const [alike = []] = names
        .map((name) => free.filter((column) => column.name.toUpperCase() === name))
        .filter(({ length }) => length > 0);
      if (alike.length > 1) {
        site.fail(`both ${alike[0].name} and ${alike[1].name} could be the ${role}; say which under 'columns'`);
      }
      roles[role] = alike[0];
    }
  }
  return roles;
}
