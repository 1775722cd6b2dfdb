# The groups do not differ, so every success is a false positive. docs/methods/imputation.md has the rates.
title: Levels of tests after imputation
replicates: 20000
variables:
  visits: y ~ base*time + group*time + us(time | id)
size: 15
groups: {placebo: {}, active: {}}
model: |
  [INDIVIDUAL]
  input = {base_pop, omega_base, slope_pop, omega_slope}
  DEFINITION:
  start = {distribution=normal, typical=base_pop, sd=omega_base}
  slope = {distribution=normal, typical=slope_pop, sd=omega_slope}

  [LONGITUDINAL]
  input = {start, slope, a}
  EQUATION:
  level = start + slope*t
  DEFINITION:
  y = {distribution=normal, prediction=level, errorModel=constant(a)}
parameters:
  values: {base_pop: 24, omega_base: 4, slope_pop: -0.3, omega_slope: 0.3, a: 2.5}
outputs:
  y: {times: [0, 6, 12]}
dropout: {mechanism: MCAR, rate: 0.25}
outcomes:
  base: {output: y, at: 0}
analyses:
  atRandom:
    formula: y ~ base + group
    where: time == 12
    impute: {formula: $visits, where: time > 0, strategy: MAR, imputations: 20}
  jump:
    formula: y ~ base + group
    where: time == 12
    impute: {formula: $visits, where: time > 0, strategy: jumpToReference, reference: placebo, imputations: 20}
  jackknifed:
    formula: y ~ base + group
    where: time == 12
    impute: {formula: $visits, where: time > 0, strategy: jumpToReference, reference: placebo, method: conditionalMean}
comparisons:
  atRandom: {analysis: atRandom, term: groupactive, benefit: either}
  jump: {analysis: jump, term: groupactive, benefit: either}
  jackknifed: {analysis: jackknifed, term: groupactive, benefit: either}
