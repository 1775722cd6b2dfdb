import type { DataTable } from '../../formats/table/table.ts';
import type { Rows } from './columns.ts';
import type { Roles } from './roles.ts';

/** A table with its defined columns, their roles, and the rows that `where` keeps. */
export interface Selection {
  readonly table: DataTable;
  readonly roles: Roles;
  readonly rows: Rows;
}
