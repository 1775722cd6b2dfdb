import { InputError } from '../../errors/input-error.ts';
import type { CompiledModel } from '../batch-simulator.ts';
import type { GroupPlan, SimulationPlan } from '../plan.ts';
import { createScreens, SCREENED_AT_ONCE } from './screening.ts';

/** Screening gives up when fewer than one in this many qualify, once that is beyond chance. */
const RAREST = 1000;
const BENEFIT_OF_DOUBT = 20;

/** The first `count` candidates who qualify, by their place among those screened. The planned count's array is reused. */
type Recruit = (replicate: number, parameters: Float64Array, count?: number) => Int32Array;

/** Takes candidates in turn, until enough of them qualify in all the groups. */
export function createRecruiter(
  plan: SimulationPlan,
  groups: readonly GroupPlan[],
  planned: number,
  compiled: CompiledModel,
  seed: number,
): Recruit {
  const reused = new Int32Array(planned).map((_, index) => index);
  const listOf = (count: number): Int32Array =>
    count === planned ? reused : new Int32Array(count).map((_, index) => index);
  const inclusion = groups[0]?.inclusion;
  if (!inclusion || planned === 0) {
    return (_replicate, _parameters, count = planned) => listOf(count);
  }
  const screens = groups.flatMap((group) => createScreens(plan, group, inclusion, compiled, seed));
  const { file, name } = groups[0];
  const available = file && file.sampling !== 'replace' ? file.rows : Infinity;
  const waiting = new Int32Array(SCREENED_AT_ONCE);
  return (replicate, parameters, count = planned) => {
    const enrolled = listOf(count);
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
