import type { Site } from '../../errors/site.ts';
import type { Files } from '../../formats/files.ts';
import { isRecords } from '../../formats/table/table.ts';
import type { ColumnShape, Levels, TrialShape } from '../../trial/shape.ts';
import type { Trial } from '../../trial/trial.ts';
import { readForModels } from '../monolix/other-data.ts';
import type { WrittenData } from '../schema/data.ts';
import { assemble } from './assemble.ts';
import { readDoses } from './doses.ts';
import { isElapsed } from './elapsed.ts';
import { layOut } from './layout.ts';
import { checkNeededRoles, checkTimeIsWhole, dependsOnTime } from './needed-roles.ts';
import { checkCensoring, masked, observationColumns, splitLongForm } from './observations.ts';
import { checkEvents, classifyRecords, type RecordKinds, readEvents } from './records.ts';
import { checkCompartments, checkReserved } from './reserved.ts';
import { select } from './select.ts';
import type { Selection } from './selection.ts';
import { likelyObservations, ownSources, regressorColumns, splitSource } from './sources.ts';
import { sortIntoSubjects } from './subjects.ts';
import { readOrders } from './typing.ts';
import { fixedStart, isUsed, type Usage, usageKey } from './usage.ts';

interface DataContext {
  readonly files: Files;
  readonly usage: Usage;
  readonly sameSubjects?: boolean;
  readonly levels?: Levels;
}

/** The keys of `data` as the scenario states them, and as a Monolix project completes them. */
type Keys = Readonly<Record<'stated' | 'written', WrittenData>>;

/** Says what was made of columns and cells whose meaning a user may not have expected. */
function remarkOnRoles(
  { table, roles, rows }: Selection,
  kinds: RecordKinds,
  written: WrittenData,
  files: Files,
): void {
  const { duration, limit } = roles;
  if (duration?.name.toUpperCase() === 'DUR' && written.columns?.duration === undefined) {
    files.remark(
      `${table.file}: ${duration.name} is taken as the duration of each infusion; 'columns: {duration: false}' keeps it a covariate.`,
    );
  }
  if (isElapsed(roles.time) && !roles.time.written && written.columns?.date === undefined) {
    files.remark(
      `${table.file}: ${roles.date?.name} is taken as the time, in hours since each subject's earliest row.`,
    );
  }
  if (kinds.hasPlaceholders) {
    files.remark(`${table.file}: the zeros on dose rows are placeholders, and no observations.`);
  }
  const isBounded = (row: number): boolean => kinds.value('limit', row) !== 0 && kinds.value('censored', row) === 0;
  if (limit && written.rules !== 'monolix' && rows.some((row) => isBounded(row) && kinds.observes(row))) {
    files.remark(
      `${table.file}: ${limit.name} counts only on censored rows, as in Monolix; it truncates no distribution.`,
    );
  }
}

function readTrial(
  selection: Selection,
  { stated, written }: Keys,
  site: Site,
  { usage, files, sameSubjects = false }: DataContext,
): { trial: Trial; columns: ColumnShape[] } {
  const { table, roles } = selection;
  const isMonolix = written.rules === 'monolix';
  const orders = readOrders(selection, written.order, site.at('order'));
  const events = readEvents(roles);
  checkEvents(selection, events, isMonolix);
  checkCompartments(selection, events, written, usage);
  const subjects = sortIntoSubjects(selection, { sameSubjects, readsDoses: true, resetsStartOccasions: isMonolix });
  const observed = observationColumns(selection, usage);
  const sampled = observed.length > 0 || !roles.amount ? observed : likelyObservations(selection, subjects, usage);
  // A placeholder holds the place of a sample on another row, so a subject's only row has none.
  const isOneRowEach = subjects.count === subjects.rows.length;
  const kinds = classifyRecords(selection, events, sampled, isMonolix || isOneRowEach);
  checkReserved(selection, kinds, written, usage);
  checkNeededRoles(selection, kinds, written, site, usage);
  checkTimeIsWhole(selection, subjects, stated, site, usage);
  checkCensoring(selection, kinds, observed, usage);
  remarkOnRoles(selection, kinds, written, files);
  const observedRows = selection.rows.filter((row) => kinds.observes(row) && Boolean(roles.observation?.textAt(row)));
  const longForm = splitLongForm(selection, observedRows, written.observationIds, site.at('observationIds'), usage).map(
    (cells) => masked(cells, kinds.observes),
  );
  const own = ownSources(selection, { subjects, kinds, observed, longForm }, orders, usage);
  const sources = [...own, ...longForm.map((cells) => splitSource(cells, usage))];
  const regressors = regressorColumns(sources, subjects, usage);
  const layout = layOut(subjects, {
    kinds,
    keepsDoseRows: Boolean(subjects.occasion) || regressors.size > 0,
    longForm,
    distinguishing: own.filter(({ names }) => isUsed(names, usage)).map(({ cells }) => cells),
  });
  const { trial, columns } = assemble({ selection, subjects, layout }, sources, orders);
  const doses = readDoses({
    selection,
    subjects,
    events,
    keptBefore: layout.keptBefore,
    written,
    regressors,
    start: fixedStart(usage.models),
    needsUnbrokenTime: usage.models.some(({ observations }) =>
      observations.some(
        (observation) => observation.type === 'event' || ('markov' in observation && observation.markov),
      ),
    ),
    remark: (text) => files.remark(`${table.file}: ${text}`),
  });
  return { trial: { ...trial, doses }, columns };
}

/** A real trial, from a file in NONMEM's or Monolix's layout or a plain long table. */
export function planData(stated: WrittenData, site: Site, context: DataContext): { trial: Trial; shape: TrialShape } {
  const { files, usage, sameSubjects = false, levels = { id: 'subject', occasion: 'occasion' } } = context;
  const { written, table } = readForModels(stated, site, usage, files);
  const key = JSON.stringify([written, sameSubjects, usageKey(usage)]);
  const { trial, columns } = files.once(`trial ${key}`, () => {
    const isTimed = usage.models.some(dependsOnTime) || isUsed(['time'], usage);
    const timeMatters = isTimed && written.columns?.time !== false;
    return readTrial(select(table, written, site, { sameSubjects, timeMatters }), { stated, written }, site, context);
  });
  const sizes = trial.groups.map(() => 0);
  for (const group of trial.subjects.get('group')?.values ?? []) {
    sizes[group]++;
  }
  const groups = trial.groups.map((name, group) => ({ name, size: sizes[group] }));
  const routes = [...new Set(trial.doses?.adm.filter((_, dose) => !Number.isNaN(trial.doses?.amount[dose])))];
  return {
    trial,
    shape: {
      groups,
      columns,
      simulated: false,
      fromRecords: isRecords(table),
      sameSubjects,
      levels,
      uncertain: false,
      routes,
      parameters: {},
    },
  };
}
