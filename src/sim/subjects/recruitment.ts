import { InputError } from '../../errors/input-error.ts';
import { isPooled } from '../batch.ts';
import type { CompiledModel } from '../batch-simulator.ts';
import { type GroupPlan, type SimulationPlan, totalSize } from '../plan.ts';
import { createScreens, SCREENED_AT_ONCE } from './screening.ts';
import { createAllocation } from './strata.ts';

/** Screening gives up when fewer than one in this many qualify, once that is beyond chance. */
const RAREST = 1000;
const BENEFIT_OF_DOUBT = 20;

/** For each group, the candidates who join it. The arrays are reused. */
export type Enrol = (replicate: number, parameters: Float64Array) => readonly Int32Array[];

export function createEnrolment(plan: SimulationPlan, engine: CompiledModel, seed: number): Enrol {
  const { groups, randomisation } = plan;
  const recruiterOf = (among: readonly GroupPlan[], count: number): Recruit =>
    createRecruiter(plan, among, count, engine, seed);
  if (!isPooled(plan)) {
    const recruiters = groups.map((group) => recruiterOf([group], group.size));
    return (replicate, parameters) => recruiters.map((recruit) => recruit(replicate, parameters));
  }
  const sizes = groups.map(({ size }) => size);
  const count = randomisation ? totalSize(groups) : Math.max(...sizes);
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
  engine: CompiledModel,
  seed: number,
): Recruit {
  const enrolled = new Int32Array(count).map((_, index) => index);
  const inclusion = groups[0]?.inclusion;
  if (!inclusion || count === 0) {
    return () => enrolled;
  }
  const screens = groups.flatMap((group) => createScreens(plan, group, inclusion, engine, seed));
  const { file, name } = groups[0];
  const available = file && file.sampling !== 'replace' ? file.rows : Infinity;
  const waiting = new Int32Array(SCREENED_AT_ONCE);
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
      for (let lane = 0; lane < batch; lane++) {
        waiting[lane] = tried++;
      }
      let qualified: Int32Array = waiting.subarray(0, batch);
      for (const screen of screens) {
        qualified = screen(replicate, parameters, qualified);
      }
      for (let index = 0; index < qualified.length && found < count; index++) {
        enrolled[found++] = qualified[index];
      }
    }
    return enrolled;
  };
}
