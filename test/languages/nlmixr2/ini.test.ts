import { expect, test } from 'vitest';
import { fileSource } from '../../../src/errors/source.ts';
import { compileModel, languageOf } from '../../../src/languages/languages.ts';
import { NLMIXR2 } from '../../../src/languages/nlmixr2/nlmixr2.ts';

const compile = (ini, code = 'y <- t') =>
  compileModel(fileSource('m.R', `function() {\nini({\n${ini}\n})\nmodel({${code}})}`));
const valuesOf = (ini) => Object.fromEntries(compile(ini).parameters.map(({ name, value }) => [name, value]));

// The right values are those of lotri, the package by which nlmixr2 reads them.
test.each([
  ['a + b ~ c(0.3, 0.1, 0.2)', 0.3, 0.1, 0.2],
  ['a + b ~ cor(0.3, 0.5, 0.2)', 0.3, 0.1224745, 0.2],
  ['a + b ~ sd(0.3, 0.01, 0.2)', 0.09, 0.01, 0.04],
  ['a + b ~ sd(cor(0.3, 0.5, 0.2))', 0.09, 0.03, 0.04],
  ['a + b ~ cor(sd(0.3, 0.5, 0.2))', 0.09, 0.03, 0.04],
  ['a + b ~ chol(0.3, 0.5, 0.2)', 0.09, 0.15, 0.29],
  ['a ~ 0.3\n b ~ c(0.1, 0.2)', 0.3, 0.1, 0.2],
])('%s', (ini, ...expected) => {
  const [a, covariance, b] = expected.map((value) => expect.closeTo(value, 7));
  expect(valuesOf(ini)).toEqual({ a, 'cov(a,b)': covariance, b });
});

test('values have their bounds, and are fixed, in every spelling', () => {
  const ini = `a <- c(0, 1, 2, fixed); b = c(0, fix(1)); c <- fixed(-3L)
    d <- log(c(0, 2, 100)); label(paste("Clearance", 'in \\'L/h\\''))
    e <- c(-Inf, .5, Inf); backTransform("exp")
    g ~ fix(0.1) | occ; label("Between (#1) occasions")`;
  const { parameters, effects } = compile(ini);
  expect(parameters).toMatchObject([
    { name: 'a', value: 1, bounds: [0, 2], fixed: true },
    { name: 'b', value: 1, bounds: [0, Infinity], fixed: true },
    { name: 'c', value: -3, fixed: true },
    { name: 'd', value: Math.log(2), bounds: [-Infinity, Math.log(100)], fixed: false, label: "Clearance in 'L/h '" },
    { name: 'e', value: 0.5, bounds: undefined, fixed: false },
    { name: 'g', value: 0.1, fixed: true, label: 'Between (#1) occasions' },
  ]);
  expect(effects).toMatchObject([{ name: 'g', level: 'occasion' }]);
});

test('notes of any shape are passed over, and lines end as in R', () => {
  const text = `# model({ in a comment
    m <- function() {
      note <- "a text with model({ and \\" and
$PROBLEM in it"; raw <- r"(\\)"; units <- list(\`it's\` = 'h', f = \\(x) x %in% 1:2)
      rxode2::ini({ k <-
        2 })
      rxode2::model({
        a <- (k
          + 1) *
          3
        if (a > 1)
          b <- 1
        else
        {
          b <- 2
        }
      })
    }
    attr(m, "note") <- "after"`;
  for (const ending of ['\n', '\r\n']) {
    const { subjectVariables } = compileModel(fileSource('m.R', text.replaceAll('\n', ending)));
    expect(subjectVariables.map(({ name }) => name)).toEqual(['a', 'b']);
  }
});

test('a model of another language may mention a model function', () => {
  expect(languageOf('DESCRIPTION: from model({ })\n[LONGITUDINAL]')).not.toBe(NLMIXR2);
  expect(languageOf('$PROBLEM\n; from model({ })\n$PRED')).not.toBe(NLMIXR2);
});

test('compartments are numbered as they are first named, after those of linCmt()', () => {
  expect(compile('', 'cmt(b); d/dt(a) <- 0; d/dt(b) <- 0; cmt(cp)').admNames).toEqual(['b', 'a']);
  const code = 'd/dt(e) <- 0; ka <- 1; cl <- 1; v <- 2; q <- 1; vp <- 3; cp <- linCmt()';
  expect(compile('', code).admNames).toEqual(['depot', 'central', 'e', 'peripheral1']);
});
