import { type Expression, namesIn } from '../model/expression/expression.ts';
import { lowerExpression } from '../model/expression/lower.ts';
import { GraphBuilder } from '../model/ir/builder.ts';
import { differentiate } from '../model/ir/differentiate.ts';
import { compileNodes } from '../model/ir/emit.ts';
import type { Fit, Term } from './fit.ts';
import { posteriorTerm } from './posterior-term.ts';

export interface DerivedTerm {
  readonly name: string;
  readonly expression: Expression;
}

/** A derived term as a function of the fitted terms that it reads, directly or through other derived terms. */
interface Compiled {
  readonly name: string;
  readonly reads: readonly string[];
  /** The value, and then its gradient. */
  evaluate(values: Float64Array): Float64Array;
}

function compile({ name, expression }: DerivedTerm, earlier: readonly DerivedTerm[]): Compiled {
  const builder = new GraphBuilder();
  const reads: string[] = [];
  const nodes = new Map<string, number>();
  const lower = (part: Expression): number => {
    for (const { name: read } of namesIn(part)) {
      if (!nodes.has(read)) {
        const derived = earlier.find((term) => term.name === read);
        nodes.set(read, derived ? lower(derived.expression) : builder.leaf('argument', reads.push(read) - 1));
      }
    }
    return lowerExpression(part, builder, {
      lookup: (read) => ({ node: nodes.get(read) as number }),
      names: () => reads,
    });
  };
  const root = lower(expression);
  const slopes = reads.map((_, slot) => differentiate(builder, [root], builder.leaf('argument', slot))[0]);
  const evaluateNodes = compileNodes(builder.graph, [root, ...slopes]);
  const out = new Float64Array(1 + reads.length);
  return {
    name,
    reads,
    evaluate(values): Float64Array {
      evaluateNodes(values, out, 0);
      return out;
    },
  };
}

/** A term on a boundary is held there, as it is in the fit's own covariance. NaN if nothing that varies has a say. */
function deltaVariance(gradient: Float64Array, terms: readonly Term[], { covariance }: Fit): number {
  const varying = terms
    .map((term, slot) => ({ term, slope: gradient[slot] }))
    .filter(({ term }) => term.mark !== 'fixed' && term.mark !== 'boundary');
  if (terms.some(({ mark }) => mark === 'boundary') && varying.every(({ slope }) => slope === 0)) {
    return Number.NaN;
  }
  if (varying.length === 1) {
    return (varying[0].slope * varying[0].term.standardError) ** 2;
  }
  if (!covariance || varying.length === 0) {
    return Number.NaN;
  }
  const at = varying.map(({ term }) => covariance.names.indexOf(term.name));
  if (at.includes(-1)) {
    return Number.NaN;
  }
  let variance = 0;
  for (const [i, row] of at.entries()) {
    for (const [j, column] of at.entries()) {
      variance += varying[i].slope * varying[j].slope * covariance.matrix[row * covariance.names.length + column];
    }
  }
  return variance;
}

function derive({ name, reads, evaluate }: Compiled, fit: Fit): Term {
  const terms = reads.flatMap((read) => fit.terms.find((term) => term.name === read) ?? []);
  if (terms.length < reads.length) {
    return { name, estimate: Number.NaN, standardError: Number.NaN, df: Number.NaN };
  }
  const sampled = terms.find(({ posterior }) => posterior)?.posterior;
  if (sampled) {
    const row = new Float64Array(terms.length);
    const atDraw = (_: number, draw: number): number => {
      for (const [slot, { posterior, estimate }] of terms.entries()) {
        row[slot] = posterior?.draws[draw] ?? estimate;
      }
      return evaluate(row)[0];
    };
    return posteriorTerm(name, sampled.draws.map(atDraw), sampled.chains);
  }
  const out = evaluate(Float64Array.from(terms, ({ estimate }) => estimate));
  const gradient = out.subarray(1);
  const tested = terms.map(({ df }) => df).filter((df) => !Number.isNaN(df));
  const mark = terms.find((term) => term.mark && term.mark !== 'fixed')?.mark;
  return {
    name,
    estimate: out[0],
    standardError: Math.sqrt(deltaVariance(gradient, terms, fit)),
    df: Math.min(...tested),
    ...(mark && { mark }),
  };
}

/** A derived term's slope by each of the fitted terms that it reads, at their `values`. */
export function derivedGradient(
  derived: readonly DerivedTerm[],
  name: string,
  values: ReadonlyMap<string, number>,
): Map<string, number> {
  const at = derived.findIndex((term) => term.name === name);
  const { reads, evaluate } = compile(derived[at], derived.slice(0, at));
  const out = evaluate(Float64Array.from(reads, (read) => values.get(read) ?? Number.NaN));
  return new Map(reads.map((read, slot) => [read, out[1 + slot]]));
}

/** Adds terms that are expressions of a fit's own, by the delta method or draw by draw. */
export function createDeriver(derived: readonly DerivedTerm[]): (fit: Fit) => Fit {
  const compiled = derived.map((term, at) => compile(term, derived.slice(0, at)));
  return (fit) => ({ ...fit, terms: [...fit.terms, ...compiled.map((term) => derive(term, fit))] });
}
