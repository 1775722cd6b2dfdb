import type { Site } from '../errors/site.ts';
import { suggest } from '../errors/suggest.ts';
import { groupBy } from '../numerics/group-by.ts';
import type { PointPlan } from './scenario.ts';

/** The names that a scenario has, in sets whose members a report shows side by side. */
export class Names {
  private readonly kinds = new Map<string, Set<string>>();
  private readonly unlistedTerms = new Map<string, RegExp>();

  add(kind: string, names: readonly string[]): void {
    const known = this.kinds.get(kind) ?? new Set();
    this.kinds.set(kind, known);
    for (const name of names) {
      known.add(name);
    }
  }

  addPlan({ shape, analyses, evaluation }: PointPlan): void {
    const { outcomes, endpoints, comparisons, testing, decisions = [] } = evaluation;
    const events = shape.columns.filter(({ role }) => role === 'event');
    const kinds = {
      groups: shape.groups,
      columns: shape.columns,
      outcomes: [...outcomes, ...events],
      endpoints,
      analyses,
      comparisons,
      nodes: testing?.nodes ?? [],
      decisions,
    };
    for (const [kind, named] of Object.entries(kinds)) {
      this.add(
        kind,
        named.map(({ name }) => name),
      );
    }
    this.add('terms', [...Object.keys(shape.parameters), ...(shape.differing ?? [])]);
    for (const { outline } of analyses) {
      this.add('terms', outline.terms);
      if (outline.unlisted) {
        this.unlistedTerms.set(outline.unlisted.source, outline.unlisted);
      }
    }
  }

  /**
   * Checks that each label is for one of these names. A label that would stand for two things of one kind gets its name
   * added, since a report tells its rows apart by their labels. With `onUnknown`, a label for no name is left out.
   */
  labels(
    written: Readonly<Record<string, string>> | undefined,
    site: Site,
    onUnknown?: (name: string) => void,
  ): Record<string, string> {
    const all = new Set([...this.kinds.values()].flatMap((names) => [...names]));
    const labels = new Map(
      site.entries(written).flatMap(([name, text, at]): [string, string][] => {
        if (!all.has(name) && ![...this.unlistedTerms.values()].some((terms) => terms.test(name))) {
          if (onUnknown) {
            onUnknown(name);
            return [];
          }
          at.failAtKey(`nothing in the scenario is named '${name}', so it can have no label${suggest(name, all)}`);
        }
        return [[name, text.replace(/\s+/g, ' ').trim() || at.fail(`the label of '${name}' is empty`)]];
      }),
    );
    const alike = [...this.kinds.values()].flatMap((names) =>
      [...groupBy([...names], (name) => labels.get(name) ?? name).values()].filter(({ length }) => length > 1),
    );
    const shared = new Set(alike.flat());
    return Object.fromEntries(
      Array.from(labels, ([name, label]) => [name, shared.has(name) && label !== name ? `${label} [${name}]` : label]),
    );
  }
}
