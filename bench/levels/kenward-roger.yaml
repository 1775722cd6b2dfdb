# The groups do not differ, so every success is a false positive. docs/methods/regression.md has the rates.
title: Levels of Kenward-Roger tests
replicates: 20000
variables:
  visits: y ~ base + group*time + us(time | id)
  contrasts: {last: {factor: group, level: active, reference: placebo, at: {time: 12}}}
size: 10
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
  y: {times: [0, 4, 8, 12]}
dropout: {mechanism: MCAR, rate: 0.25}
outcomes:
  base: {output: y, at: 0}
analyses:
  repeated: {formula: $visits, where: time > 0, contrasts: $contrasts, df: kenwardRoger}
  slopes: {formula: "y ~ group*time + (1 + time | id)", df: kenwardRoger}
comparisons:
  repeated: {analysis: repeated, term: last, benefit: either}
  slopes: {analysis: slopes, term: "groupactive:time", benefit: either}
