/** The data items that a model reads from its rows, and that a scenario's outputs and treatments carry. */
import type { Site } from '../../../errors/site.ts';
import { suggest } from '../../../errors/suggest.ts';
import { GraphBuilder } from '../../../model/ir/builder.ts';
import { leavesOf } from '../../../model/ir/dependence.ts';
import type { NodeId } from '../../../model/ir/graph.ts';
import type { DataItem, Model, RowField } from '../../../model/ir/model.ts';
import { createSubstituter } from '../../../model/ir/substitute.ts';
import { regressorsOfItems } from '../../../model/schedule.ts';
import type { Items } from '../../../trial/prescriptions.ts';
import { COMPARTMENT, OBSERVED_COMPARTMENT } from '../../../trial/records-file.ts';
import { LABELS } from '../../data/language-rules.ts';
import type { Regimen } from './crossover.ts';
import type { FullGroup, Placed } from './written.ts';

/** An output or a treatment. */
type Carrier = Placed<{ readonly items?: Items }>;

type Reader = Pick<Model, 'covariates' | 'regressors'>;

function itemNamed({ covariates, regressors }: Reader, name: string): DataItem | undefined {
  return [...covariates, ...regressors].find((one) => one.name === name)?.item;
}

/** Only some rows have these of their own, so a scenario may give them a value for the others. */
const OPEN_FIELDS: readonly RowField[] = ['adm', 'subject', 'steadyState', 'interval'];

/** Whether each simulated row has its own value of the item, as it has a time and an amount. */
export function isRowField(model: Reader, name: string): boolean {
  const field = itemNamed(model, name)?.field;
  return field !== undefined && !OPEN_FIELDS.includes(field);
}

/** Whether the item says what a record is, whether or not the model's code reads it. Without doses, theirs are plain items. */
function describesRecord(model: Model, name: string): boolean {
  const { id, time, observation, event, ignore } = LABELS;
  const labels: string[] = model.routes.length > 0 ? Object.values(LABELS) : [id, time, observation, event, ignore];
  return isRowField(model, name) || (model.records !== undefined && labels.includes(name));
}

/** The names that `items` can give a value: the data items of these models, and their regressors. */
function itemsRead(models: readonly Model[]): string[] {
  const names = models.flatMap(({ covariates, regressors, records }) => [
    ...(records?.columns ?? []).flatMap(({ names: [name], dropped }) => (dropped ? [] : { name })),
    ...covariates.filter(({ item }) => item),
    ...regressors,
  ]);
  return [...new Set(names.map(({ name }) => (name === OBSERVED_COMPARTMENT ? COMPARTMENT : name)))];
}

/** An output's items. Its compartment, or else the group's, also chooses what the model takes for the prediction. */
export function outputItems({ value: { items } }: Carrier, { covariates, regressors }: FullGroup): Items | undefined {
  const shared = (covariates.get(COMPARTMENT) ?? regressors.get(COMPARTMENT))?.value;
  const compartment = items?.[COMPARTMENT] ?? shared;
  return typeof compartment === 'number' ? { ...items, [OBSERVED_COMPARTMENT]: compartment } : items;
}

interface Written {
  readonly groups: readonly FullGroup[];
  readonly sequences: readonly (readonly Regimen[])[];
}

/** Checks the names under every `items`, and lists them. The first model is simulated, and the others are fitted. */
export function planItems({ groups, sequences }: Written, models: readonly Model[]): Set<string> {
  const treatments = [
    ...groups.flatMap((group) => group.treatments ?? []),
    ...sequences.flat().map(({ value, site }) => ({ value: value.treatments ?? [], site: site.at('treatments') })),
  ].flatMap(({ value, site }) => value.map((treatment, index) => ({ value: treatment, site: site.at(index) })));
  const outputs = groups.flatMap((group) => [...group.outputs.values()]);
  const known = [...itemsRead(models), ...groups.flatMap((group) => [...group.regressors.keys()])];
  const isUnread = (name: string): boolean =>
    groups.some(({ covariates }) => covariates.has(name)) &&
    !models.some(({ covariates, parameters }) => [...covariates, ...parameters].some((one) => one.name === name));
  for (const { value, site } of [...treatments, ...outputs]) {
    for (const [name, , at] of site.at('items').entries(value.items)) {
      if (!known.includes(name) && !isUnread(name)) {
        at.failAtKey(`the model reads no data item or regressor '${name}'${suggest(name, known)}`);
      }
      if (models.some((model) => describesRecord(model, name))) {
        at.failAtKey(
          `each simulated record has its own '${name}', which follows from the other keys of 'treatments' and 'outputs'`,
        );
      }
    }
  }
  for (const { site } of treatments.filter(({ value }) => value.items?.[COMPARTMENT] !== undefined)) {
    site.at('items', COMPARTMENT).failAtKey(`a dose's ${COMPARTMENT} is its 'adm'`);
  }
  for (const group of groups) {
    checkCompartments(group, models[0]);
  }
  const ofOutputs = groups.flatMap((group) => Array.from(group.outputs.values(), (one) => outputItems(one, group)));
  return new Set(
    [...ofOutputs, ...treatments.map(({ value }) => value.items)].flatMap((own) => Object.keys(own ?? {})),
  );
}

function checkCompartments({ covariates, regressors, outputs }: FullGroup, model: Model): void {
  if (!itemNamed(model, OBSERVED_COMPARTMENT)) {
    return;
  }
  const compartments = model.routes.flatMap(({ action, adm }) => (action === 'dose' ? adm : []));
  const stated: (Placed<unknown> | undefined)[] = [
    covariates.get(COMPARTMENT),
    regressors.get(COMPARTMENT),
    ...Array.from(outputs.values(), ({ value, site }) => ({
      value: value.items?.[COMPARTMENT],
      site: site.at('items', COMPARTMENT),
    })),
  ];
  for (const one of stated) {
    if (one?.value !== undefined && one.value !== 0 && !compartments.includes(one.value as number)) {
      one.site.fail(`${COMPARTMENT} must be the number of one of the model's compartments: ${compartments.join(', ')}`);
    }
  }
}

/** The regressors that the nodes read directly on a dose's row, or else wherever there is no dose. */
export function regressorsRead(
  { graph, regressors }: Model,
  nodes: readonly NodeId[],
  row: 'dose' | 'other',
): string[] {
  const g = new GraphBuilder(graph);
  const onRow = createSubstituter(g, ({ kind, index }) => {
    const field = kind === 'regressor' ? regressors[index].item?.field : undefined;
    if (field === 'event') {
      return row === 'dose' ? g.one : g.zero;
    }
    return row === 'other' && (field === 'amount' || field === 'rate') ? g.zero : undefined;
  });
  const roots = nodes.map(onRow);
  return leavesOf(g.graph, roots).flatMap(({ kind, index }) => (kind === 'regressor' ? regressors[index].name : []));
}

/** The regressors whose values the model keeps from a dose's row, and from no other. */
export function keptFromDoses(model: Model): string[] {
  const updates = model.kept.map(({ update }) => update);
  const anyway = regressorsRead(model, updates, 'other');
  return regressorsRead(model, updates, 'dose').filter((name) => !anyway.includes(name));
}

/** Refuses an output whose items lead the model's code to a likelihood, from which it draws nothing. */
export function requireDrawn(model: Model, prediction: NodeId, items: Items | undefined, site: Site): void {
  if (!items) {
    return;
  }
  const own = regressorsOfItems(model, items) ?? [];
  const g = new GraphBuilder(model.graph);
  const withItems = createSubstituter(g, ({ kind, index }) =>
    kind === 'regressor' && Number.isFinite(own[index]) ? g.constant(own[index]) : undefined,
  );
  if (Number.isNaN(g.constantOf(withItems(prediction)))) {
    site.fail(`the model has nothing to draw on a record with these items: ${model.vocabulary.howToAdd.observation}`);
  }
}

/** Refuses an output or a treatment that reads an item which only others carry. */
export function requireItems(
  read: readonly string[],
  unvalued: ReadonlySet<string>,
  items: Items | undefined,
  site: Site,
): void {
  const name = read.find((one) => unvalued.has(one) && !Object.hasOwn(items ?? {}, one));
  if (name !== undefined) {
    site.fail(`this reads '${name}', which has no value here: give it one under 'items', or under 'covariates'`);
  }
}
