import type { Site } from '../../../errors/site.ts';
import type { WrittenGroup, WrittenSimulation } from '../../schema/simulation.ts';

/** Something that the user wrote, and where. */
export interface Placed<Value> {
  readonly value: Value;
  readonly site: Site;
}

export type Written<Key extends keyof WrittenSimulation> = NonNullable<WrittenSimulation[Key]>;

/** The things that a map names, in the order written. */
export type Names<Value> = ReadonlyMap<string, Placed<Value>>;

type Whole<Key extends keyof WrittenSimulation> = Placed<Written<Key>> | undefined;

/** A group with what it takes from the top of the scenario. */
export interface FullGroup {
  readonly name: string;
  readonly site: Site;
  readonly own: WrittenGroup;
  readonly covariates: Names<Written<'covariates'>[string]>;
  readonly regressors: Names<Written<'regressors'>[string]>;
  readonly outputs: Names<Written<'outputs'>[string]>;
  readonly size: Whole<'size'>;
  readonly subjects: Whole<'subjects'>;
  readonly inclusion: Whole<'inclusion'>;
  readonly treatments: Whole<'treatments'>;
  readonly stopTreatment: Whole<'stopTreatment'>;
  readonly visits: Whole<'visits'>;
  readonly dropout: Whole<'dropout'>;
}

export function namesAt<Value>(map: Readonly<Record<string, Value>> | undefined, site: Site): Names<Value> {
  return new Map(site.entries(map).map(([name, value, at]) => [name, { value, site: at }]));
}

export function fullGroups(written: WrittenSimulation, top: Site): FullGroup[] {
  const listed: [string, WrittenGroup, Site][] = written.groups
    ? top.at('groups').entries(written.groups)
    : [['all', {}, top]];
  if (listed.length === 0) {
    top.at('groups').fail("'groups' is empty: name at least one, or leave the key out");
  }
  return listed.map(([name, own, site]) => {
    const whole = <Value>(key: string, shared?: Value, mine?: Value): Placed<Value> | undefined => {
      if (mine !== undefined) {
        return { value: mine, site: site.at(key) };
      }
      return shared === undefined ? undefined : { value: shared, site: top.at(key) };
    };
    const byName = <Value>(key: string, shared?: Record<string, Value>, mine?: Record<string, Value>): Names<Value> =>
      new Map([...namesAt(shared, top.at(key)), ...namesAt(mine, site.at(key))]);
    return {
      name,
      site,
      own,
      covariates: byName('covariates', written.covariates, own.covariates),
      regressors: byName('regressors', written.regressors, own.regressors),
      outputs: byName('outputs', written.outputs, own.outputs),
      size: whole('size', written.size, own.size),
      subjects: whole('subjects', written.subjects, own.subjects),
      inclusion: whole('inclusion', written.inclusion, own.inclusion),
      treatments: whole('treatments', written.treatments, own.treatments),
      stopTreatment: whole('stopTreatment', written.stopTreatment, own.stopTreatment),
      visits: whole('visits', written.visits, own.visits),
      dropout: whole('dropout', written.dropout, own.dropout),
    };
  });
}

/** " in group 'x'", where there is more than one group to tell apart. */
export function inGroup({ name, site }: Pick<FullGroup, 'name' | 'site'>, top: Site): string {
  return site === top ? '' : ` in group '${name}'`;
}
