import { InputError } from '../../errors/input-error.ts';
import { compileExpression, type ExpressionVariable } from '../../model/expression/compile.ts';
import { type Expression, namesIn } from '../../model/expression/expression.ts';
import { createCohort, isPooled, readTraits } from '../cohort.ts';
import { Course, type Engine } from '../course.ts';
import { outputLevels } from '../outputs.ts';
import type { GroupPlan, SimulationPlan } from '../plan.ts';
import { createAllocation } from './strata.ts';

/** Screening gives up when fewer than one in this many qualify, once that is beyond chance. */
const RAREST = 1000;
const BENEFIT_OF_DOUBT = 20;
const SCREENED_AT_ONCE = 64;

/** For each group, the candidates who join it. The arrays are reused. */
export type Enrol = (replicate: number, parameters: Float64Array) => readonly Int32Array[];

export function createEnrolment(plan: SimulationPlan, engine: Engine, seed: number): Enrol {
  const { groups, randomisation } = plan;
  const recruiterOf = (among: readonly GroupPlan[], count: number): Recruit =>
    createRecruiter(plan, among, count, engine, seed);
  if (!isPooled(plan)) {
    const recruiters = groups.map((group) => recruiterOf([group], group.size));
    return (replicate, parameters) => recruiters.map((recruit) => recruit(replicate, parameters));
  }
  const sizes = groups.map(({ size }) => size);
  const count = randomisation ? sizes.reduce((a, b) => a + b) : Math.max(...sizes);
  const recruit = recruiterOf(
    groups.filter(({ size }) => size > 0),
    count,
  );
  if (!randomisation) {
    return (replicate, parameters) => {
      const candidates = recruit(replicate, parameters);
      return sizes.map((size) => candidates.subarray(0, size));
    };
  }
  const allocate = createAllocation(plan, randomisation, seed);
  return (replicate, parameters) => allocate(replicate, recruit(replicate, parameters));
}

type Recruit = (replicate: number, parameters: Float64Array) => Int32Array;

/** Takes candidates in turn, until `count` of them qualify in all the groups. */
function createRecruiter(
  plan: SimulationPlan,
  groups: readonly GroupPlan[],
  count: number,
  engine: Engine,
  seed: number,
): Recruit {
  const enrolled = new Int32Array(count).map((_, index) => index);
  const inclusion = groups[0]?.inclusion;
  if (!inclusion || count === 0) return () => enrolled;
  const screens = groups.map((group) => createScreen(plan, group, inclusion, engine, seed));
  const { file, name } = groups[0];
  const available = file && file.sampling !== 'replace' ? file.rows : Infinity;
  const qualifies = new Uint8Array(SCREENED_AT_ONCE);
  return (replicate, parameters) => {
    let found = 0;
    for (let tried = 0; found < count; ) {
      if (tried === available || (available === Infinity && tried > RAREST * (found + BENEFIT_OF_DOUBT))) {
        const who = tried === available ? `the file's ${tried} subjects` : `${tried.toLocaleString('en')} candidates`;
        const need = groups.length === 1 ? `group '${name}' needs` : 'the trial needs';
        throw new InputError(
          `${found === 0 ? 'none' : `only ${found}`} of ${who} met 'inclusion', and ${need} ${count}`,
          inclusion.place,
        );
      }
      const batch = Math.min(SCREENED_AT_ONCE, available - tried);
      const candidates = new Int32Array(batch).map((_, lane) => tried + lane);
      qualifies.fill(1);
      for (const screen of screens) screen(replicate, parameters, candidates, qualifies);
      for (let lane = 0; lane < batch && found < count; lane++) if (qualifies[lane]) enrolled[found++] = tried + lane;
      tried += batch;
    }
    return enrolled;
  };
}

/** What `inclusion` can read: a subject's traits in the first period, then the first value of each series. */
export function inclusionVariables(
  plan: Pick<SimulationPlan, 'model' | 'traits' | 'outputs'>,
  series: GroupPlan['series'],
): ExpressionVariable[] {
  return [
    ...plan.traits,
    ...series.map(({ output }) => ({ name: plan.outputs[output].name, levels: outputLevels(plan, output) })),
  ];
}

/** Clears the flag of each of some consecutive candidates who does not qualify. */
type Screen = (replicate: number, parameters: Float64Array, candidates: Int32Array, qualifies: Uint8Array) => void;

/** Draws have addresses, so a candidate who is simulated again, in full, has the values that they were screened on. */
function createScreen(
  plan: SimulationPlan,
  whole: GroupPlan,
  inclusion: Expression,
  engine: Engine,
  seed: number,
): Screen {
  const group = untilScreened(plan, whole, inclusion);
  const cohort = createCohort(plan, group, seed, SCREENED_AT_ONCE);
  const course = new Course(cohort, engine);
  const holds = compileExpression(inclusion, inclusionVariables(plan, group.series));
  const width = plan.traits.length;
  const known = new Float64Array(width + group.series.length);
  return (replicate, parameters, candidates, qualifies) => {
    course.runAll(replicate, parameters, candidates, candidates[0] + 1, () => {
      for (let lane = 0; lane < cohort.count; lane++) {
        readTraits(cohort, lane, -Infinity, width, known);
        for (let index = 0; index < group.series.length; index++) {
          known[width + index] = Math.max(cohort.values[index][lane], group.series[index].lloq);
        }
        if (!holds(known)) qualifies[cohort.candidates[lane] - candidates[0]] = 0;
      }
    });
  };
}

/** The group with no more records than the first of each output that `inclusion` reads. */
function untilScreened(plan: SimulationPlan, group: GroupPlan, inclusion: Expression): GroupPlan {
  const names = new Set(namesIn(inclusion).map(({ name }) => name));
  const series = group.series
    .filter(({ output }) => names.has(plan.outputs[output].name))
    .map((read) => ({ ...read, visits: read.visits.slice(0, 1) }));
  const treatments = group.treatments.map((treatment) => ({ ...treatment, titration: undefined }));
  return { ...group, series, treatments, followed: [] };
}
