# The smallest useful scenario, to copy and change: two arms, one score, one test. All values are assumed.
title: A two-arm trial
timeUnit: weeks
replicates: 2000

# How a patient's score changes. Each has a baseline of their own, and every measurement has an error.
model: |
  [INDIVIDUAL]
  input = {baseline_pop, omega_baseline}
  DEFINITION:
  baseline = {distribution=normal, typical=baseline_pop, sd=omega_baseline}

  [LONGITUDINAL]
  input = {baseline, slope, a}
  EQUATION:
  expected = baseline + slope*t
  DEFINITION:
  score = {distribution=normal, prediction=expected, errorModel=constant(a)}

parameters:
  values: {baseline_pop: 50, omega_baseline: 8, slope: -0.1, a: 4}

# The trial. A sweep runs it once for each value of $n, which draws a power curve.
sweep:
  n: {from: 20, to: 100, by: 20}
size: $n
outputs:
  score: {times: [0, 4, 8, 12]}
groups:
  placebo: {}
  active: {parameters: {values: {slope: -0.35}}}

# The analysis: a value for each patient, a summary for each arm, and a test between the arms (here Welch's t).
outcomes:
  change: {output: score, at: 12, change: difference}
endpoints:
  meanChange: {outcome: change, statistic: mean}
comparisons:
  primary: {endpoint: meanChange, reference: placebo, benefit: lower}
