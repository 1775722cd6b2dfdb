import { readFileSync } from 'node:fs';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { InputError } from '../../../src/errors/input-error.ts';
import { fileSource } from '../../../src/errors/source.ts';
import { NLMIXR2 } from '../../../src/languages/nlmixr2/nlmixr2.ts';

const inModel = (code) => `ini({ a <- 1 })\nmodel({ ${code} })`;
const inIni = (code) => `ini({ ${code} })\nmodel({ y <- t })`;

function refusalOf(text, purpose = 'fit') {
  try {
    NLMIXR2.compile(fileSource('m.R', text), { purpose });
  } catch (error) {
    if (error instanceof InputError && error.place) {
      return error;
    }
    throw error;
  }
}

const BAD = [
  'ini({ a <- 1 })',
  'model({ y <- t })\nmodel({ z <- t })',
  'f <- function() { model({ y <- t }) }\nf |> ini(a = 2)',
  'note <- "open\nmodel({ y <- t })',
  'model({ y <- (t })',
  'model({ y <- t',
  'model({ })',
  ...[
    'a <- c(2, 1)',
    'a <- c(0, 1, 2, 3)',
    'a <- Inf',
    'a <- log(-1)',
    'a <- 1; b <- 2*a',
    'a <- 1; a ~ 0.1',
    'a ~ -0.1',
    'a + b ~ c(0.1, 0.2)',
    'a + b ~ c(0.1, 0.5, 0.1)',
    'a ~ 0.1 | study',
    'prior(a) ~ dnorm(0, 1)',
    'if (TRUE) a <- 1',
    't <- 1',
  ].map(inIni),
  ...[
    'y <- a\n + 1',
    'y <- a 2',
    'y <- t %% 24',
    'y <- theta$a',
    'y <- ownCurve(a)',
    'y <- expit(a, 0, 1, 2)',
    'y <- gamma(a)',
    'y <- rnorm(0, 1)',
    'y <- SEX == "F"',
    'while (a < 1) a <- 2',
    'print(a)',
    'linear(WT); y <- WT',
    'time <- 1',
    'y + 1 <- 2',
    'd/dt(x) <- -x; x <- 0',
    'd/dt(a) <- 0',
    'd/dt(depot) <- 0; f(depto) <- 1',
    'd/dt(x) <- 0; tlag(x) <- 1',
    'd/dt(x) <- tad(y)',
    'd/dt(x) <- 0; x(0) <- x + 1',
    'if (t > 2) k <- 1; d/dt(x) <- -k*x',
    'd/dt(x) <- 0; d/dt(y) <- 0; r <- transit(2, 1)',
    'y <- linCmt()',
    'cl <- 1; y <- linCmt()',
    'cl <- 1; v <- 1; q <- 1; y <- linCmt()',
    'kel <- 1; v <- 1; q <- 1; y <- linCmt()',
    'cl <- 1; v <- 1; vc <- 2; y <- linCmt()',
    'kel <- 1; v <- 1; k12 <- 1; y <- linCmt()',
    'cl <- 1; v <- 1; y <- linCmt(); ka <- 1',
    'cl <- 1; v <- 1; y <- linCmt(); d/dt(central) <- 0',
    'y ~ add(a)',
    'y <- t; log(y) ~ add(a)',
    'y <- t; y ~ add(a) + lnorm(a)',
    'y <- t; y ~ add(a) + porp(a)',
    'y <- t; y ~ pow(a)',
    'y <- t; y ~ boxCox(a)',
    'y <- t; y ~ lnorm(a) + boxCox(a)',
    'y <- t; y ~ logitNorm(a, 5, 1)',
    'y <- t; y ~ dweibull(a, a)',
    'y <- t; y ~ add(a); y ~ prop(a)',
    'y <- t; y ~ add(a); y <- 2*y',
    'y <- t; if (t > 1) y ~ add(a)',
    'y <- t; y.obs <- 1; y ~ add(a)',
    'y ~ c(0.7, 0.6)',
  ].map(inModel),
];

test('each bad model is refused with its place and cause', async () => {
  const entries = BAD.map((text) => `${text}\n  -> ${refusalOf(text)?.message}\n`);
  expect(entries.filter((entry) => entry.endsWith('undefined\n'))).toEqual([]);
  await expect(entries.join('\n')).toMatchFileSnapshot('../../fixtures/nlmixr2/messages.txt');
});

test.each([
  ['brackets', `y <- ${'('.repeat(5000)}1${')'.repeat(5000)}`],
  ['signs', `y <- ${'!-'.repeat(5000)}1`],
  ['braces', `${'{'.repeat(5000)}${'}'.repeat(5000)}`],
  ['conditions', `${'if (t > 0) y <- 1 else '.repeat(5000)} y <- 2`],
])('%s nested too deep are refused', (_, code) => {
  expect(refusalOf(inModel(code))?.reason).toBe('this is nested past the limit of 200 levels');
});

test('damaged text compiles or gives a located error, and never crashes', () => {
  const { cases } = JSON.parse(readFileSync('test/fixtures/nlmixr2/rxode2.json', 'utf8'));
  const whole = readFileSync('scenarios/models/neutropenia.R', 'utf8');
  const texts = [whole, whole, whole, ...BAD, ...Object.values(cases).map(({ code }) => inModel(code))];
  const pieces = (text) => text.match(/[\w.]+|\s+|./gs);
  const words = [
    ...new Set(texts.flatMap(pieces)),
    '()',
    'constructor',
    '__proto__',
    '`',
    '\0',
    'll',
    'dt',
    'pois',
    'NA',
  ];
  const edit = fc.tuple(fc.nat(), fc.nat(2), fc.constantFrom('', ...words));
  const property = fc.property(
    fc.constantFrom(...texts),
    fc.array(edit, { minLength: 1, maxLength: 3 }),
    fc.boolean(),
    (text, edits, fits) => {
      const damaged = pieces(text);
      for (const [at, removed, added] of edits) {
        damaged.splice(at % damaged.length, removed, added);
      }
      refusalOf(damaged.join(''), fits ? 'fit' : 'simulation');
    },
  );
  fc.assert(property, { seed: 1, numRuns: 3000 });
});
