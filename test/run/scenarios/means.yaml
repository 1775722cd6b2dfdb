# A two-sample t test, whose power R's power.t.test gives.
title: Two means
replicates: 1200
model: |
  [LONGITUDINAL]
  input = {mu, a}
  DEFINITION:
  y = {distribution=normal, prediction=mu, errorModel=constant(a)}
  OUTPUT:
  output = y
variables: {n: 10, effect: 8}
parameters:
  values: {mu: 0, a: 10}
size: $n
outputs:
  y: {times: 1}
groups:
  placebo: {}
  active: {parameters: {values: {mu: $effect}}}
outcomes:
  final: {output: y, at: 1}
endpoints:
  meanFinal: {outcome: final, statistic: mean}
comparisons:
  primary: {endpoint: meanFinal, reference: placebo, test: t}
