import type { Site } from '../../errors/site.ts';
import type { Files } from '../../formats/files.ts';
import type { Cells } from '../../formats/table/cells.ts';
import { isRecords } from '../../formats/table/table.ts';
import type { ColumnShape, Levels, TrialShape } from '../../trial/shape.ts';
import type { Trial } from '../../trial/trial.ts';
import { readForModels } from '../monolix/other-data.ts';
import { readStreamData, subjectsInOrder } from '../nonmem/data.ts';
import type { WrittenData } from '../schema/data.ts';
import { assemble } from './assemble.ts';
import { readDoses } from './doses.ts';
import { isElapsed } from './elapsed.ts';
import { withItems } from './items.ts';
import { dosedByRecords, soleProgram, splitEndpoints, withCompartments, withLabelledRoles } from './language-rules.ts';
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
import { fixedStart, isUsed, namesOf, type Usage, usageKey } from './usage.ts';

interface DataContext {
  readonly files: Files;
  readonly usage: Usage;
  readonly sameSubjects?: boolean;
  readonly levels?: Levels;
}

/** The keys of `data` as the scenario states them, and as a model or a control stream completes them. */
interface Keys {
  readonly stated: WrittenData;
  readonly written: WrittenData;
  /** The records are a control stream's, which NM-TRAN's rules have read and checked. */
  readonly isStream: boolean;
}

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
  if (kinds.dropsSamples) {
    files.remark(`${table.file}: by the rules of the model's language, the values on dose rows are no observations.`);
  }
  const isBounded = (row: number): boolean => kinds.value('limit', row) !== 0 && kinds.value('censored', row) === 0;
  if (limit && written.rules !== 'monolix' && rows.some((row) => isBounded(row) && kinds.observes(row))) {
    files.remark(
      `${table.file}: ${limit.name} counts only on censored rows, as in Monolix; it truncates no distribution.`,
    );
  }
}

/** The columns into which the long form splits. A control stream tells its kinds of observation apart in its own code. */
function longFormOf(selection: Selection, kinds: RecordKinds, written: WrittenData, site: Site, usage: Usage): Cells[] {
  const { rows, roles, table } = selection;
  const observedRows = rows.filter((row) => kinds.observes(row) && Boolean(roles.observation?.textAt(row)));
  const { models, readByScenario } = usage;
  const names = roles.observation ? ['observation', ...namesOf(roles.observation, table.columns, usage)] : [];
  const isCoded = models.length > 0 && models.every(({ records }) => records?.columns);
  if (!written.observationIds && isCoded && !names.some((name) => readByScenario.has(name))) {
    return [];
  }
  const endpoints = written.observationIds
    ? []
    : models.flatMap((model) => splitEndpoints(selection, observedRows, model));
  const columns =
    endpoints.length > 0
      ? [...new Map(endpoints.map((cells) => [cells.name, cells])).values()]
      : splitLongForm(selection, observedRows, written.observationIds, site.at('observationIds'), usage);
  return columns.map((cells) => masked(cells, kinds.observes));
}

function readTrial(
  file: Selection,
  { stated, written, isStream }: Keys,
  site: Site,
  { usage, files, sameSubjects = false }: DataContext,
): { trial: Trial; columns: ColumnShape[] } {
  const selection = withCompartments(file, written, usage.models);
  const { table, roles } = selection;
  const isMonolix = written.rules === 'monolix';
  const byRecords = dosedByRecords(usage.models).length > 0;
  const orders = readOrders(selection, written.order, site.at('order'));
  const events = readEvents(roles);
  checkEvents(selection, events, isMonolix);
  const others = usage.models.filter(({ records }) => !records);
  if (usage.models.length === 0 || others.length > 0) {
    checkCompartments(file, events, written, { ...usage, models: others });
  }
  const subjects = isStream
    ? subjectsInOrder(selection)
    : sortIntoSubjects(selection, { sameSubjects, readsDoses: true, resetsStartOccasions: isMonolix });
  const observed = observationColumns(selection, usage);
  const sampled = observed.length > 0 || !roles.amount ? observed : likelyObservations(selection, subjects, usage);
  // A placeholder holds the place of a sample on another row, so a subject's only row has none.
  const isOneRowEach = subjects.count === subjects.rows.length;
  const doseRows = isMonolix || isOneRowEach ? 'always' : 'unlessZero';
  const kinds = classifyRecords(selection, events, sampled, byRecords ? 'never' : doseRows);
  if (!isStream) {
    checkReserved(selection, kinds, written, usage);
    checkNeededRoles(selection, kinds, written, site, usage);
    checkTimeIsWhole(selection, subjects, stated, site, usage);
  }
  checkCensoring(selection, kinds, observed, usage);
  remarkOnRoles(selection, kinds, written, files);
  const longForm = longFormOf(selection, kinds, written, site, usage);
  const own = ownSources(selection, { subjects, kinds, observed, longForm }, orders, usage);
  const sources = [
    ...withItems(own, { selection, subjects, kinds }, usage),
    ...longForm.map((cells) => splitSource(cells, usage)),
  ];
  const regressors = regressorColumns(sources, subjects, usage);
  // A program that runs its code at every record needs each as a row of its own.
  const keepsRecords = others.length < usage.models.length;
  const layout = layOut(subjects, {
    kinds,
    keepsDoseRows: Boolean(subjects.occasion) || regressors.size > 0 || keepsRecords,
    longForm: keepsRecords ? [] : longForm,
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
    byRecords,
    additionalDoses: soleProgram(usage.models),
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
  const stream = readStreamData(stated, site, files);
  const { written: keys, table } = stream ?? readForModels(stated, site, usage, files);
  const written = withLabelledRoles(keys, table, usage.models, (text) => files.remark(`${table.file}: ${text}`));
  const key = JSON.stringify([written, sameSubjects, usageKey(usage)]);
  const { trial, columns } = files.once(`trial ${key}`, () => {
    const isTimed = usage.models.some(dependsOnTime) || isUsed(['time'], usage);
    const timeMatters = isTimed && written.columns?.time !== false;
    return readTrial(
      select(table, written, site, { sameSubjects, timeMatters }),
      { stated, written, isStream: Boolean(stream) },
      site,
      context,
    );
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
