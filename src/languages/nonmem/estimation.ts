/** What the $ESTIMATION records ask for. */
import { InputError, type Place } from '../../errors/input-error.ts';
import { nearest, suggest } from '../../errors/suggest.ts';
import { type Option, optionsOf, wholeNumber, withNumberApart, wordFor } from './options.ts';
import { type ControlRecord, type RecordName, recordsNamed } from './records.ts';

/** The options in force at one $ESTIMATION, with those that carry over from the ones before. */
export interface Step {
  readonly place: Place;
  readonly method: (typeof METHODS)[number];
  readonly laplace: boolean;
  /** Undefined where the method's default holds. */
  readonly interaction?: boolean;
  /** What Y is, where it is no prediction. */
  readonly scores?: 'likelihood' | '-2ll';
  readonly usesPrior: boolean;
  readonly noEvaluations: boolean;
  readonly expectationOnly: boolean;
  /** The options that were given and are in none of the other fields, by their full names. */
  readonly others: ReadonlyMap<string, Option>;
}

export interface Estimation {
  /** With `interaction`, `foce` is FOCEI. */
  readonly method: 'fo' | 'foce' | 'laplace' | 'saem';
  readonly interaction: boolean;
  /** No step of the stream moves the parameters. */
  readonly evaluateOnly: boolean;
  readonly scores?: Step['scores'];
  readonly usesPrior: boolean;
  /** A sentence for each thing that the stream asks for and that is done otherwise, or not done. */
  readonly differences: readonly string[];
}

const CLASSICAL = ['ZERO', 'CONDITIONAL', 'HYBRID'] as const;
const METHODS = [...CLASSICAL, 'SAEM', 'ITS', 'IMP', 'IMPMAP', 'DIRECT', 'BAYES', 'NUTS', 'CHAIN'] as const;

type Setting = (option: Option) => Partial<Step>;

const SETTINGS: Readonly<Record<string, Setting>> = {
  METHOD: (option) => ({ method: methodOf(option) }),
  INTERACTION: () => ({ interaction: true }),
  NOINTERACTION: () => ({ interaction: false }),
  LAPLACIAN: () => ({ laplace: true }),
  LAPLACE: () => ({ laplace: true }),
  NOLAPLACIAN: () => ({ laplace: false }),
  NOLAPLACE: () => ({ laplace: false }),
  LIKELIHOOD: () => ({ scores: 'likelihood' }),
  '-2LOGLIKELIHOOD': () => ({ scores: '-2ll' }),
  '-2LLIKELIHOOD': () => ({ scores: '-2ll' }),
  PREDICTION: () => ({ scores: undefined }),
  MAXEVALS: (option) => ({ noEvaluations: Number(option.value) === 0 }),
  NOPRIOR: (option) => ({ usesPrior: wholeNumber(option) === 0 }),
  EONLY: (option) => ({ expectationOnly: wholeNumber(option) > 0 }),
};

const words = (text: string): string[] => text.trim().split(/\s+/);

/** These options change the objective in ways that no estimator here follows. Each has an opposite that undoes it. */
const UNSUPPORTED = words('CENTERING STIELTJES');

/** These add constants to the objective that NONMEM prints. */
const CONSTANTS = words('LNTWOPI OLNTWOPI PRIORC');

/** These steer NONMEM's own searches and files. The first list is of those that take a value. */
const STEERING_VALUES = words(`
  PRINT SIGDIGITS NSIGDIGITS SIGL SIGLO MSFO FILE FORMAT DELIM ATOL AUTO BAYES_PHI_STORE BIONLY BOOTDATA CALPHA
  CINTERVAL CITER CNSAMP CLOCKSEED CONSTRAIN CTYPE DERCONT DF DFS ETADER ETASAMPLES ETASTYPE FNLETA FPARAFILE GRD GRDQ
  GRID IACCEPT IACCEPTL IKAPPA ISAMPLE ISAMPEND ISAMPLE_M1 ISAMPLE_M1A ISAMPLE_M1B ISAMPLE_M2 ISAMPLE_M3 ISCALE_MAX
  ISCALE_MIN KAPPA KNUTHSUMOFF LEVCENTER LEVWT MADAPT MAPCOV MAPINTER MAPITER MAPITERS MASSRESET MCETA MUM NBURN NITER
  NOCOV NOLABEL NONINFETA NOSUB NOTITLE NSAMPLE NUMDER OACCEPT OLKJDF OPTMAP ORDER OSAMPLE_M1 OSAMPLE_M2 OSAMPLE_M3 OVARF
  PACCEPT PARAFILE PARAFPRINT PHITYPE PSAMPLE_M1 PSAMPLE_M2 PSAMPLE_M3 PSCALE_MAX PSCALE_MIN RANMETHOD SADDLE_HESS
  SADDLE_RESET SEED SELECT SLKJDF STDOBJ SVARF TBLN THIN TPU TTDF ZERO`);
const STEERING_SWITCHES = words(`
  ABORT NOABORT NOHABORT POSTHOC NOPOSTHOC NUMERICAL NONUMERICAL SLOW NOSLOW FAST SORT NOSORT REPEAT NOREPEAT REPEAT1
  NOREPEAT1 REPEAT2 NOREPEAT2 ETABARCHECK NOETABARCHECK FO NOFO THETABOUNDTEST NOTHETABOUNDTEST TBT NOTBT TBOUNDTEST
  NOTBOUNDTEST OMEGABOUNDTEST NOOMEGABOUNDTEST OBT NOOBT OBOUNDTEST NOOBOUNDTEST SIGMABOUNDTEST NOSIGMABOUNDTEST SBT
  NOSBT SBOUNDTEST NOSBOUNDTEST`);

const WITH_VALUES = ['METHOD', 'MAXEVALS', 'NOPRIOR', 'EONLY', ...STEERING_VALUES];
const OPTIONS = [
  ...[...Object.keys(SETTINGS), ...STEERING_VALUES, ...STEERING_SWITCHES, ...CONSTANTS, 'OMITTED'],
  ...UNSUPPORTED.flatMap((name) => [name, `NO${name}`]),
];

export const OBSERVED_INFORMATION =
  "Standard errors are the observed information's, as under $COVARIANCE MATRIX=R, and not NONMEM's default sandwich.";

const NOT_DONE: Partial<Record<RecordName, string>> = {
  SIMULATION: '$SIMULATION is not run: the fit is to the data in the file.',
  TABLE: 'The files of $TABLE are not written: the predictions are in predictions.csv.',
  ETAS: "The file of $ETAS is not read: each subject's search starts afresh.",
  PHIS: "The file of $PHIS is not read: each subject's search starts afresh.",
  CHAIN: "$CHAIN is not run: the fit starts from the stream's values.",
  NONPARAMETRIC: '$NONPARAMETRIC is not run.',
  DESIGN: '$DESIGN is not run.',
};

function methodOf({ value = '', place }: Option): Step['method'] {
  const written = value.toUpperCase();
  const method = written === '0' || written === '1' ? CLASSICAL[Number(written)] : wordFor(written, METHODS);
  if (method === undefined) {
    throw new InputError(`unknown METHOD '${written.slice(0, 40)}'${suggest(written, METHODS)}`, place);
  }
  return method;
}

/** One step for each $ESTIMATION that is not OMITTED. */
export function readSteps(records: readonly ControlRecord[]): Step[] {
  const steps: Step[] = [];
  let step: Omit<Step, 'place' | 'others'> = {
    method: 'ZERO',
    laplace: false,
    usesPrior: true,
    noEvaluations: false,
    expectationOnly: false,
  };
  const others = new Map<string, Option>();
  for (const record of recordsNamed(records, 'ESTIMATION')) {
    // GRD=TG(1-8):TS(9) is one value.
    const text = record.body.text.replace(/\b(?:GRD|MUM)\s*=\s*\S+/gi, (option) => option.replace(/[(),]/g, '_'));
    const takesValue = (name: string): boolean => WITH_VALUES.includes(wordFor(name, OPTIONS) ?? '');
    for (const given of optionsOf({ ...record, body: { ...record.body, text } }, takesValue)) {
      const option = OPTIONS.includes(given.name) ? given : withNumberApart(given);
      const name = option.name.startsWith('NUTS_') ? 'NUTS_' : wordFor(option.name, OPTIONS);
      if (name === undefined) {
        const meant = nearest(option.name, OPTIONS);
        const reason = `unknown option '${option.name.slice(0, 40)}' of $ESTIMATION`;
        throw new InputError(meant ? `${reason}; did you mean '${meant}'?` : reason, option.place);
      }
      if (name in SETTINGS) {
        step = { ...step, ...SETTINGS[name](option) };
      } else {
        others.delete(name.startsWith('NO') ? name.slice(2) : `NO${name}`);
        others.set(name, option);
      }
    }
    if (!others.delete('OMITTED')) {
      steps.push({ ...step, place: record.place, others: new Map(others) });
    }
  }
  return steps;
}

const isClassical = ({ method }: Step): boolean => (CLASSICAL as readonly string[]).includes(method);

function estimates(step: Step): boolean {
  return isClassical(step) ? !step.noEvaluations : !step.expectationOnly;
}

function estimatorOf({ method, laplace, others, place }: Step): Estimation['method'] {
  for (const name of UNSUPPORTED.filter((option) => others.has(option))) {
    throw new InputError(`the option ${name} of $ESTIMATION is not supported`, others.get(name)?.place);
  }
  if (method === 'HYBRID' || method === 'BAYES' || method === 'NUTS') {
    throw new InputError(
      `METHOD=${method} is not supported: name the stream as a scenario's model, and choose a method there`,
      place,
    );
  }
  if (method === 'ZERO' && laplace) {
    throw new InputError('LAPLACIAN needs METHOD=CONDITIONAL', place);
  }
  if (method === 'CONDITIONAL') {
    return laplace ? 'laplace' : 'foce';
  }
  return method === 'ZERO' ? 'fo' : 'saem';
}

/** The fit that a stream asks for: its last $ESTIMATION. A method that has no counterpart here is refused. */
export function readEstimation(records: readonly ControlRecord[]): Estimation {
  const all = readSteps(records);
  const steps = all.filter(({ method }) => method !== 'CHAIN');
  const last = steps.at(-1);
  const differences = [...new Set(records.flatMap(({ name }) => NOT_DONE[name] ?? []))];
  const say = (applies: boolean, sentence: string): void => {
    if (applies) {
      differences.unshift(sentence);
    }
  };
  say(recordsNamed(records, 'PROBLEM').length > 1, 'Only the first $PROBLEM is run.');
  say(steps.length < all.length, "METHOD=CHAIN is not run: the fit starts from the stream's values.");
  if (!last) {
    say(true, 'The stream has no $ESTIMATION, so its values are evaluated by FO.');
    return { method: 'fo', interaction: false, evaluateOnly: true, usesPrior: true, differences };
  }
  const method = estimatorOf(last);
  const given = (names: readonly string[]): string => names.filter((name) => last.others.has(name)).join(', ');
  const [steering, constants] = [given([...STEERING_VALUES, ...STEERING_SWITCHES]), given(CONSTANTS)];
  const asksSandwich = recordsNamed(records, 'COVARIANCE').some(({ body }) => !/\bMAT\w*[\s=]*R\b/i.test(body.text));
  say(steering !== '', `These options steer NONMEM's own search or output, and are not used: ${steering}.`);
  say(constants !== '', `The objective lacks the constants that ${constants} adds to NONMEM's.`);
  say(asksSandwich, OBSERVED_INFORMATION);
  say(method === 'fo' && last.interaction === true, 'INTERACTION adds nothing to FO.');
  say(steps.length > 1, `Only the last of the ${steps.length} $ESTIMATION records is run, from the stream's values.`);
  say(method === 'saem' && last.method !== 'SAEM', `SAEM is run in place of METHOD=${last.method}.`);
  return {
    method,
    interaction: method !== 'fo' && (last.interaction ?? method === 'saem'),
    evaluateOnly: !steps.some(estimates),
    scores: last.scores,
    usesPrior: last.usesPrior,
    differences,
  };
}
