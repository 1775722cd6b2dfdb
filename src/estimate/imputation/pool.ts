import { addMultiple } from '../../numerics/dense.ts';
import { mean } from '../../numerics/summaries.ts';
import type { Fit, Term } from '../fit.ts';

/** What the analyses of several data sets say of each term. */
interface Collected {
  /** The terms that are ordinary in every fit, and their estimates, fit by fit. */
  readonly ordinary: readonly Term[];
  readonly estimates: readonly Float64Array[];
  /** The others, by name. */
  readonly marks: ReadonlyMap<string, Term['mark']>;
}

function termOf({ terms }: Fit, name: string, likelyAt: number): Term | undefined {
  return terms[likelyAt]?.name === name ? terms[likelyAt] : terms.find((term) => term.name === name);
}

function collect(terms: readonly Term[], fits: readonly Fit[]): Collected {
  const marks = new Map<string, Term['mark']>();
  const ordinary: Term[] = [];
  const estimates: Float64Array[] = [];
  for (const [at, term] of terms.entries()) {
    const own = fits.map((fit) => termOf(fit, term.name, at));
    const unusual = [term, ...own].filter((one) => !one || one.mark);
    if (unusual.length > 0) {
      marks.set(term.name, unusual[0]?.mark ?? 'unidentified');
    } else {
      ordinary.push({ ...term, df: own.reduce((sum, one) => sum + (one as Term).df, 0) / own.length });
      estimates.push(Float64Array.from(own, (one) => (one as Term).estimate));
    }
  }
  return { ordinary, estimates, marks };
}

/** The sums of products about their means, times `weight`. */
function scatter(estimates: readonly Float64Array[], weight: number): Float64Array {
  const centred = estimates.map((values) => {
    const centre = mean(values);
    return values.map((value) => value - centre);
  });
  return Float64Array.from(
    centred.flatMap((a) => centred.map((b) => weight * a.reduce((sum, value, at) => sum + value * b[at], 0))),
  );
}

function pooledFit(
  fits: readonly Fit[],
  terms: readonly Term[],
  { ordinary, marks }: Collected,
  matrix: Float64Array,
  pooled: (at: number) => Pick<Term, 'estimate' | 'df'>,
): Fit {
  const { subjects, observations, rowsLeftOut, parameterCount, bicCount } = fits[0];
  const { status, reason } = fits.find((fit) => fit.status === 'boundary') ?? fits[0];
  const names = ordinary.map(({ name }) => name);
  const none = Number.NaN;
  return {
    status,
    reason,
    terms: terms.map((term): Term => {
      const at = names.indexOf(term.name);
      return at < 0
        ? { ...term, estimate: none, standardError: none, df: none, mark: marks.get(term.name) }
        : { ...term, ...pooled(at), standardError: Math.sqrt(matrix[at * (names.length + 1)]) };
    }),
    covariance: { names, matrix },
    minus2LogLikelihood: none,
    parameterCount,
    bicCount,
    subjects,
    observations,
    rowsLeftOut,
  };
}

/** Rubin's rules, with the degrees of freedom of Barnard and Rubin (1999). */
export function poolByRubin(fits: readonly Fit[]): Fit {
  const m = fits.length;
  const collected = collect(fits[0].terms, fits);
  const { ordinary, estimates } = collected;
  const size = ordinary.length;
  const between = scatter(estimates, (1 + 1 / m) / (m - 1));
  const total = between.slice();
  for (const { covariance } of fits) {
    const { names, matrix } = covariance as NonNullable<Fit['covariance']>;
    const at = ordinary.map(({ name }) => names.indexOf(name));
    const isAligned = names.length === size && at.every((place, own) => place === own);
    const within = isAligned
      ? matrix
      : total.map((_, j) => matrix[at[Math.floor(j / size)] * names.length + at[j % size]]);
    addMultiple(within, 1 / m, total);
  }
  return pooledFit(fits, fits[0].terms, collected, total, (at) => {
    const lost = between[at * (size + 1)] / total[at * (size + 1)];
    const { df } = ordinary[at];
    const observed = df === Infinity ? df : ((df + 1) / (df + 3)) * df * (1 - lost);
    return { estimate: mean(estimates[at]), df: 1 / (lost ** 2 / (m - 1) + 1 / observed) };
  });
}

/**
 * The estimates from everybody, with errors from those that leave out each subject in turn, and z tests. Conditional
 * means have too little spread, so the variance terms are dropped.
 */
export function poolByJackknife([whole, ...partial]: readonly Fit[]): Fit {
  const terms = whole.terms.filter(({ df, scale }) => !(Number.isNaN(df) && scale));
  const collected = collect(terms, partial);
  const matrix = scatter(collected.estimates, (partial.length - 1) / partial.length);
  return pooledFit([whole], terms, collected, matrix, (at) => ({
    estimate: collected.ordinary[at].estimate,
    df: Infinity,
  }));
}
