# A sweep with dropout and two refits in every replicate: several blocks at each point, and enough work for a pool.
title: Slopes in two arms
replicates: 50
model: |
  [INDIVIDUAL]
  input = {slope_pop, omega_slope}
  DEFINITION:
  slope = {distribution=normal, typical=slope_pop, sd=omega_slope}

  [LONGITUDINAL]
  input = {slope, a}
  EQUATION:
  f = slope*t
  DEFINITION:
  y = {distribution=normal, prediction=f, errorModel=constant(a)}
  OUTPUT:
  output = y
sweep:
  n: [25, 30]
parameters:
  values: {slope_pop: 1, omega_slope: 0.5, a: 1}
size: $n
outputs:
  y: {times: [0, 1, 2, 3, 4]}
dropout: {mechanism: MAR, output: y, previous: 0.1, rate: 0.2}
groups:
  placebo: {}
  active: {parameters: {values: {slope_pop: 0.7}}}
outcomes:
  final: {output: y, at: 4}
endpoints:
  meanFinal: {outcome: final, statistic: mean}
analyses:
  trend: {formula: "y ~ time * group + (1 + time | id)"}
  own: {method: focei}
comparisons:
  lastVisit: {endpoint: meanFinal, reference: placebo}
  slope: {analysis: trend, term: "time:groupactive"}
