import type { ColumnShape, Levels, TrialShape } from '../../trial/shape.ts';
import type { Trial } from '../../trial/trial.ts';
import type { Files } from '../plan/context.ts';
import type { WrittenData } from '../schema/data.ts';
import type { Site } from '../site.ts';
import { assemble } from './assemble.ts';
import { readDoses } from './doses.ts';
import { layOut } from './layout.ts';
import { masked, observationColumns, splitLongForm } from './observations.ts';
import { classifyRecords } from './records.ts';
import { type Selection, select } from './select.ts';
import { ownSources, splitSource } from './sources.ts';
import { sortIntoSubjects } from './subjects.ts';
import { readTable } from './table.ts';
import { readOrders } from './typing.ts';
import { isUsed, type Usage } from './usage.ts';

interface DataContext {
  readonly files: Files;
  readonly usage: Usage;
  readonly sameSubjects?: boolean;
  readonly levels?: Levels;
}

function readTrial(
  selection: Selection,
  written: WrittenData,
  site: Site,
  usage: Usage,
  sameSubjects: boolean,
): { trial: Trial; columns: ColumnShape[] } {
  const { roles } = selection;
  const orders = readOrders(selection, written.order, site.at('order'));
  const subjects = sortIntoSubjects(selection, sameSubjects);
  const observed = observationColumns(selection, usage);
  const kinds = classifyRecords(selection, (row) => observed.some((cells) => cells.textAt(row) !== ''));
  const observedRows = selection.rows.filter((row) => kinds.observes(row) && Boolean(roles.observation?.textAt(row)));
  const longForm = splitLongForm(selection, observedRows, written.observationIds, site.at('observationIds'), usage).map(
    (cells) => masked(cells, kinds.observes),
  );
  const own = ownSources(selection, { subjects, kinds, observed, longForm }, orders, usage);
  const layout = layOut(subjects, {
    kinds,
    keepsDoseRows: Boolean(subjects.occasion) || usage.models.some(({ regressors }) => regressors.length > 0),
    longForm,
    telling: own.filter(({ names }) => isUsed(names, usage)).map(({ cells }) => cells),
  });
  const sources = [...own, ...longForm.map((cells) => splitSource(cells, usage))];
  const { trial, columns } = assemble({ selection, subjects, layout }, sources, orders);
  return { trial: { ...trial, doses: readDoses(selection, subjects, kinds, layout.keptBefore, written) }, columns };
}

/** A real trial, from a file in NONMEM's or Monolix's layout or a plain long table. */
export function planData(written: WrittenData, site: Site, context: DataContext): { trial: Trial; shape: TrialShape } {
  const { files, usage, sameSubjects = false, levels = { id: 'subject', occasion: 'occasion' } } = context;
  const key = JSON.stringify([written, sameSubjects, [...usage.mentioned]]);
  const { trial, columns } = files.once(`trial ${key}`, () => {
    const table = readTable(files.resolve(written.file), site.at('file'), files);
    return readTrial(select(table, written, site), written, site, usage, sameSubjects);
  });
  const sizes = trial.groups.map(() => 0);
  for (const group of trial.subjects.get('group')?.values ?? []) sizes[group]++;
  const groups = trial.groups.map((name, group) => ({ name, size: sizes[group] }));
  const routes = [...new Set(trial.doses?.adm)];
  return {
    trial,
    shape: { groups, columns, simulated: false, sameSubjects, levels, uncertain: false, routes, parameters: {} },
  };
}
