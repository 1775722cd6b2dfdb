import { LIMITS } from '../../errors/limits.ts';
import type { Site } from '../../errors/site.ts';
import type { AdaptPlan } from '../../outcomes/adapt-plan.ts';
import { recordsPerSubject, type SimulationPlan, totalSize } from '../../sim/plan.ts';

/** Checks that the simulation can supply all the subjects that the rules may ask for. `site` is that of `adapt`. */
export function checkGrowth({ groups, randomisation }: SimulationPlan, { rules }: AdaptPlan, site: Site): void {
  const planned = totalSize(groups);
  const max = Math.max(planned, ...rules.map(({ raises }) => (raises && raises.clock === undefined ? raises.max : 0)));
  for (const [place, { raises, shares, kind }] of rules.entries()) {
    if (!shares && (!raises || raises.clock !== undefined)) {
      continue;
    }
    const at: Site = shares ? site.at(place, kind) : site.at(place, kind, 'max');
    if (shares && randomisation) {
      at.failAtKey("'allocate' draws each subject's group by chance, and cannot keep the blocks of 'randomisation'");
    }
    const total = raises?.max ?? max;
    const shared = totalSize(groups.filter((_, group) => shares?.includes(group)));
    const sizes = groups.map(({ size }, group) =>
      Math.floor(((shares?.includes(group) ? shared : size) * total) / planned),
    );
    const records = groups.reduce((sum, group) => sum + (group.size / planned) * total * recordsPerSubject(group), 0);
    if (total > LIMITS.subjectsPerTrial || records > LIMITS.recordsPerTrial) {
      const [subjects, rows] = [LIMITS.subjectsPerTrial, LIMITS.recordsPerTrial].map((limit) =>
        limit.toLocaleString('en'),
      );
      at.fail(`this can take the trial past the limit of ${subjects} subjects or ${rows} records`);
    }
    for (const [group, { file, name }] of groups.entries()) {
      const needed = randomisation ? total : sizes[group];
      if (file && file.sampling !== 'replace' && needed > file.rows) {
        const who = randomisation ? 'the trial' : `group '${name}'`;
        at.fail(
          `${who} can grow to ${needed} subjects, but the file has ${file.rows}: 'sampling: replace' can draw more than that`,
        );
      }
    }
  }
}
