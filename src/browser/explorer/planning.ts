import { typicalCurves } from '../../conduct/typical-curves.ts';
import { RunError } from '../../errors/run-error.ts';
import { allSeries } from '../../run/series.ts';
import { type Study, studyOf } from '../../run/study.ts';
import type { ControlValues } from '../../scenario/explore/control.ts';
import { scenarioAt } from '../../scenario/explore/edit.ts';
import type { PointPlan, Scenario } from '../../scenario/scenario.ts';
import { memoryFileSystem } from '../memory-files.ts';
import type { Typical } from './curve-figures.ts';
import { createParcelReader, type Parcel } from './parcel.ts';

/** The scenario at one state of the controls, as plain data. */
export interface Planned {
  readonly text: string;
  readonly study: Study;
  /** That of the design point, and then that of its null check. */
  readonly plans: readonly PointPlan[];
  readonly typical: Typical;
}

let parcel: Parcel;
let read: (text: string) => Scenario;

function curvesOf({ source }: PointPlan, seed: number): Pick<Typical, 'curves' | 'fault'> {
  try {
    return { curves: source.kind === 'simulated' ? typicalCurves(source.simulation, seed) : [] };
  } catch (error) {
    if (!(error instanceof RunError)) {
      throw error;
    }
    return { curves: [], fault: error.message };
  }
}

export function open(opened: Parcel): void {
  parcel = opened;
  read = createParcelReader(parcel);
}

export function plan(values: ControlValues): Planned {
  const text = scenarioAt(parcel.text, parcel.controls, values);
  const scenario = read(text);
  const plans = allSeries({ scenario }).map(({ variables }) => scenario.plan(variables));
  const study = studyOf(scenario, 'run', {}, memoryFileSystem({}).sha256);
  const groups = plans[0].shape.groups.map(({ name }) => name);
  const { timeUnit, labels, seed } = scenario;
  return { text, study, plans, typical: { timeUnit, labels, groups, ...curvesOf(plans[0], seed) } };
}
